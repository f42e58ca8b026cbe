// Compares file names that are not identical: other Unicode normalization forms, and slight misspellings.
#pragma once

#include <string>
#include <string_view>

namespace referee::languages {

// Returns `utf8` in normalization form C.
std::string compose_file_name(std::string_view utf8);
// Returns `utf8` in normalization form D, which macOS uses.
std::string decompose_file_name(std::string_view utf8);
// Returns the format, first character and digits of the base name `name`, by which to index similar names.
std::string make_similarity_key(std::string_view name);
// Returns true if two base names have the same format and digits, and differ only in separators, letter case
// and one word's plural, past tense, or missing or transposed inner letter. A whole word is never added or
// replaced.
bool are_similar_file_names(std::string_view name, std::string_view other_name);

}  // namespace referee::languages
