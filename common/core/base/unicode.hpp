// Validation, truncation, comparison and escaping of untrusted UTF-8 text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace referee::inline core {

// Removes the first code point of a non-empty text and returns it, or -1 for a malformed byte.
std::int32_t take_code_point(std::string_view& text);

bool is_utf8(std::string_view bytes);
// Returns `bytes` with each malformed byte replaced by U+FFFD.
std::string to_utf8(std::string_view bytes);
// Returns the first `max_code_points` of `bytes` as valid UTF-8, followed by an ellipsis if any are left out.
std::string truncate_utf8(std::string_view bytes, std::size_t max_code_points);
// Escapes newlines, control characters and bidirectional overrides, so that the result is one line that is
// safe for a terminal.
std::string escape_control_characters(std::string_view bytes);
// Trims `text`, and replaces each run of Unicode whitespace by one space.
std::string collapse_whitespace(std::string_view text);
// Applies full Unicode case folding to `text`.
std::string fold_case(std::string_view text);

}  // namespace referee::inline core
