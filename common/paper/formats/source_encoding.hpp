// Converts a paper's source to UTF-8 from the encoding that it declares. No encoding is ever detected.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace referee::paper {

// These return iconv's name for the encoding that `bytes` declare, or an empty string if they declare none.
std::string find_latex_encoding(std::string_view bytes);
std::string find_markup_encoding(std::string_view bytes);

// Returns `bytes` as UTF-8 with LF line endings. A byte order mark takes precedence over `encoding`, and so
// does valid UTF-8, because a declaration often outlives a conversion of the file. Throws paper.encoding,
// naming `file_name`, if the bytes are invalid in the encoding or contain NUL.
std::string decode_source_text(std::string_view bytes, std::string_view file_name, std::string encoding = "");

// Maps a character code of the Symbol font, which has Greek letters at Latin code points, to UTF-8. Word may
// add 0xF000 to the code.
std::string decode_symbol_font(std::int32_t code);
// Returns U+FFFD for a value that is not a Unicode scalar value.
std::string encode_code_point(std::int32_t code_point);

}  // namespace referee::paper
