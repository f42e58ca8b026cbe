// Extracts the executable code of notebooks and of R Markdown, Quarto and Sweave documents.
#pragma once

#include <string>
#include <string_view>

namespace referee::languages {

// Returns true if `path` has the extension of an R Markdown, Quarto or Sweave document.
bool is_literate_document(std::string_view path);
// Returns true if `text` has at least one Python chunk and no R chunk.
bool has_only_python_chunks(std::string_view text);
// Returns the YAML between the leading `---` lines of `text`, or an empty view.
std::string_view get_front_matter(std::string_view text);
// Returns the evaluated chunks and inline expressions of `language`, in order. A child document or an include
// becomes a `knit_child("FILE")` call. Returns `text` unchanged if `path` is a plain script.
std::string extract_code(std::string_view path, std::string_view text, std::string_view language);

}  // namespace referee::languages
