// Reads a paper, or a table that a program wrote, into a Paper.
#pragma once

#include "paper/document/paper.hpp"
#include "paper/formats/include_loader.hpp"

namespace referee::paper {

bool has_latex_extension(std::string_view name);
// Reads `bytes` in the format that their signature or the extension of `name` indicates. An unreadable paper
// does not throw: the result has no text, and its summary has the reason.
Paper read_paper(const std::string& name, std::string_view bytes, const IncludeLoader& load_include);

}  // namespace referee::paper
