// Finds the symbols and word endings that every statistic token has near its start. Searching for them is
// much faster than searching for the tokens.
#pragma once

#include <optional>
#include <string_view>

#include "paper/document/source_location.hpp"

namespace referee::paper {

// Returns the first cue in `text` at or after `start_offset`.
std::optional<TextSpan> find_token_cue(std::string_view text, std::size_t start_offset);

}  // namespace referee::paper
