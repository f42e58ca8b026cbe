#include "core/base/unicode.hpp"

#include <utf8proc.h>

#include <array>

#include "core/base/error.hpp"

namespace referee::inline core {
namespace {

constexpr std::int32_t kReplacement = 0xFFFD;

void append_code_point(std::string& text, std::int32_t point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  text.append(bytes.begin(),
              bytes.begin() + utf8proc_encode_char(point < 0 ? kReplacement : point, bytes.data()));
}

bool is_unicode_whitespace(std::int32_t c) {
  return (c >= 0x09 && c <= 0x0D) || (c >= 0x1C && c <= 0x20) || c == 0x85 || c == 0xA0 || c == 0x1680 ||
         (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 || c == 0x202F || c == 0x205F ||
         c == 0x3000;
}

bool is_control(std::int32_t c) {
  return (c >= 0 && c < 0x20) || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

std::int32_t take_code_point(std::string_view& text) {
  utf8proc_int32_t point = static_cast<unsigned char>(text.front());
  const auto length = point < 0x80 ? 1
                                   : utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                      static_cast<utf8proc_ssize_t>(text.size()), &point);
  text.remove_prefix(length > 0 ? static_cast<std::size_t>(length) : 1);
  return length > 0 ? point : -1;
}

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    if (static_cast<unsigned char>(bytes.front()) < 0x80) {
      bytes.remove_prefix(1);
    } else if (take_code_point(bytes) < 0) {
      return false;
    }
  }
  return true;
}

std::string to_utf8(std::string_view bytes) {
  return is_utf8(bytes) ? std::string(bytes) : truncate_utf8(bytes, bytes.size());
}

std::string truncate_utf8(std::string_view bytes, std::size_t max_code_points) {
  std::string text;
  for (; max_code_points > 0 && !bytes.empty(); --max_code_points)
    append_code_point(text, take_code_point(bytes));
  return bytes.empty() ? text : text + "…";
}

std::string escape_control_characters(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::int32_t point = take_code_point(bytes);
    if (point == '\n') {
      text += "\\n";
    } else if (is_control(point)) {
      text += fmt::format("\\u{:04x}", point);
    } else {
      append_code_point(text, point);
    }
  }
  return text;
}

std::string collapse_whitespace(std::string_view text) {
  std::string result;
  bool follows_whitespace = false;
  while (!text.empty()) {
    const std::int32_t point = take_code_point(text);
    if (!is_unicode_whitespace(point)) {
      if (follows_whitespace && !result.empty()) result += ' ';
      append_code_point(result, point);
    }
    follows_whitespace = is_unicode_whitespace(point);
  }
  return result;
}

std::string fold_case(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::int32_t point = take_code_point(text);
    std::array<utf8proc_int32_t, 4> folded{};  // no character folds to more than three
    const auto count = utf8proc_decompose_char(point < 0 ? kReplacement : point, folded.data(), folded.size(),
                                               UTF8PROC_CASEFOLD, nullptr);
    for (utf8proc_ssize_t i = 0; i < count; ++i)
      append_code_point(result, folded.at(static_cast<std::size_t>(i)));
  }
  return result;
}

}  // namespace referee::inline core
