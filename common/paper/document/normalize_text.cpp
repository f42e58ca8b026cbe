#include <utf8proc.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "paper/document/paper.hpp"

namespace referee::paper {
namespace {

void append_code_point(std::string& text, std::int32_t code_point) {
  static const std::map<std::int32_t, std::string_view> replacements{
      {0xAD, ""},
      {0x200B, ""},
      {0x200C, ""},
      {0x200D, ""},
      {0x2060, ""},
      {0x2061, ""},
      {0x2062, ""},
      {0xFEFF, ""},
      {U'−', "-"},
      {U'‐', "-"},
      {U'‑', "-"},
      {U'‒', "-"},
      {U'∗', "*"},
      {U'⁎', "*"},
      {U'⋆', "*"},
      {U'≤', "<="},
      {U'⩽', "<="},
      {U'≦', "<="},
      {U'≥', ">="},
      {U'⩾', ">="},
      {U'’', "'"},
      {U'‘', "'"},
      {U'“', "\""},
      {U'”', "\""},
      {U'⋅', "·"},
      {U'ꭓ', "χ"},
      {U'ϱ', "ρ"},
      {0x85, "\n"},
      {0x2028, "\n"},
      {0x2029, "\n\n"},
      // The code points that Poppler reports for the glyphs of the font Mathematical Pi, which has no Unicode
      // mapping.
      {U'⫽', "="},
      {U'⫺', "-"},
      {U'⬍', "<"},
      {U'⬎', ">"},
      {U'⫾', "±"},
      {U'⫻', "×"},
      {U'ⱕ', "<="},
      {U'ⱖ', ">="},
      {U'␤', "β"},
      {U'␹', "χ"},
      {U'␩', "η"},
      {U'␳', "ρ"},
      {U'ⴱ', "*"}};
  if (const auto entry = replacements.find(code_point); entry != replacements.end()) {
    text += entry->second;
  } else if (utf8proc_category(code_point) == UTF8PROC_CATEGORY_ZS) {
    text += ' ';
  } else {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto size = utf8proc_encode_char(code_point < 0 ? 0xFFFD : code_point, bytes.data());
    text.append(bytes.begin(), bytes.begin() + size);
  }
}

constexpr auto kCompatibilityDecomposition =
    utf8proc_option_t(UTF8PROC_COMPAT | UTF8PROC_DECOMPOSE);  // NOLINT(*EnumCastOutOfRange)

bool is_printable_ascii(char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\t'; }

}  // namespace

std::string normalize_text(std::string_view utf8) {
  std::string text;
  text.reserve(utf8.size());
  for (int previous_decomposition = 0; !utf8.empty();) {
    if (const auto ascii_length = std::ranges::find_if_not(utf8, is_printable_ascii) - utf8.begin();
        ascii_length > 0) {
      text += utf8.substr(0, ascii_length);
      utf8.remove_prefix(ascii_length);
      previous_decomposition = 0;
      continue;
    }
    std::int32_t code_point = take_code_point(utf8);
    // A control character may be a minus sign in a font without a Unicode mapping, so it is replaced and not
    // dropped.
    if (code_point < 0x80) code_point = is_space(static_cast<char>(code_point)) ? ' ' : 0xFFFD;
    if (code_point == std::int32_t{U'·'} && !text.empty() && is_digit(text.back()) && !utf8.empty() &&
        is_digit(utf8[0]) && !utf8.starts_with("10^"))
      code_point = '.';
    const int decomposition = utf8proc_get_property(code_point)->decomp_type;
    const bool is_super_or_subscript =
        decomposition == UTF8PROC_DECOMP_TYPE_SUPER || decomposition == UTF8PROC_DECOMP_TYPE_SUB;
    if (is_super_or_subscript && decomposition != previous_decomposition)
      text += decomposition == UTF8PROC_DECOMP_TYPE_SUPER ? '^' : '_';
    previous_decomposition = decomposition;
    std::array<std::int32_t, 20> parts{code_point};
    std::ptrdiff_t count = 1;
    if (is_super_or_subscript || decomposition == UTF8PROC_DECOMP_TYPE_FONT ||
        decomposition == UTF8PROC_DECOMP_TYPE_WIDE || (code_point >= 0xFB00 && code_point <= 0xFB06))
      count = utf8proc_decompose_char(code_point, parts.data(), parts.size(), kCompatibilityDecomposition,
                                      nullptr);
    for (const std::int32_t part : std::span(parts).first(count)) append_code_point(text, part);
  }
  return text;
}

}  // namespace referee::paper
