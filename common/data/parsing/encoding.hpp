// Converting text from a declared encoding, with iconv. No encoding is ever detected.
#pragma once

#include <string>
#include <string_view>

namespace referee::data {

// Returns whether iconv supports `encoding`. False for a name with a suffix such as `//IGNORE`, which would
// drop bytes silently.
bool is_supported_encoding(const std::string& encoding);

// Throws data.encoding, with `file_name` and the line number, at the first byte that is invalid in
// `encoding`.
std::string convert_to_utf8(std::string_view bytes, const std::string& encoding, std::string_view file_name);

// The next action of every error about text that is not UTF-8.
inline constexpr std::string_view kEncodingAdvice =
    "declare the file's encoding in claims.yaml, such as `encoding: windows-1252` or `encoding: UTF-16`, or "
    "save it as UTF-8";

}  // namespace referee::data
