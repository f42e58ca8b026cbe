#include "paper/formats/source_encoding.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "data/parsing/encoding.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxDeclarationOffset = std::size_t{64} << 10;

// Returns group 1 of the first match of `pattern` near the start of `bytes`, in lower case.
std::string find_declared_name(const Regex& pattern, std::string_view bytes) {
  if (is_utf8(bytes) && !bytes.contains("inputenc")) return "";
  const std::string prefix = to_utf8(bytes.substr(0, kMaxDeclarationOffset));
  return to_lower(pattern.match(prefix)[1]);
}

}  // namespace

std::string find_latex_encoding(std::string_view bytes) {
  static const Regex declaration(
      R"(%.*+(*SKIP)(*F)|\\(?:usepackage|RequirePackage)\s*\[(?:\w+, *)*(\w+) *\]\s*\{inputen[cx]\})");
  static const std::map<std::string, std::string> iconv_names{
      {"ansinew", "CP1252"}, {"applemac", "MACINTOSH"}, {"macce", "MAC-CENTRALEUROPE"},
      {"latin9", "LATIN-9"}, {"utf8x", "UTF-8"},        {"cp437de", "CP437"}};
  const std::string name = find_declared_name(declaration, bytes);
  const auto entry = iconv_names.find(name);
  return entry == iconv_names.end() ? name : entry->second;
}

std::string find_markup_encoding(std::string_view bytes) {
  static const Regex declaration(R"((?i)<(?:\?xml|meta)\b[^<>]*?\b(?:encoding|charset)\s*=\s*["']?([\w-]+))");
  const std::string name = find_declared_name(declaration, bytes);
  // As in browsers. Windows programs write this label for text that has dashes at 0x96 and 0x97.
  return name == "iso-8859-1" ? "CP1252" : name;
}

std::string decode_source_text(std::string_view bytes, std::string_view file_name, std::string encoding) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) encoding = "UTF-16";
  std::string converted;
  if (!encoding.empty() && !is_utf8(bytes)) {
    try {
      bytes = converted = data::convert_to_utf8(bytes, encoding, file_name);
    } catch (const Error& error) {
      throw make_input_error("paper.encoding", error.summary, "correct the declaration, or save it as UTF-8");
    }
  }
  if (bytes.contains('\0'))
    throw make_input_error("paper.encoding", fmt::format("{} is binary data, not text", file_name),
                           "give it the extension of its format, or save it as PDF or as UTF-8 text");
  if (!is_utf8(bytes))
    throw make_input_error("paper.encoding", fmt::format("{} is not UTF-8 text", file_name),
                           "save it as UTF-8");
  std::string source = replace_all(bytes.substr(bytes.starts_with("\uFEFF") ? 3 : 0), "\r\n", "\n");
  std::ranges::replace(source, '\r', '\n');
  return source;
}

std::string decode_symbol_font(std::int32_t code) {
  static const std::map<std::int32_t, std::string_view> symbols{
      {'a', "α"}, {'b', "β"}, {'c', "χ"},   {'h', "η"},   {'r', "ρ"},  {'C', "X"},
      {'D', "Δ"}, {'e', "ε"}, {0xA3, "<="}, {0xB3, ">="}, {0xB4, "×"}, {0xB1, "±"}};
  code &= 0xFF;
  if (const auto entry = symbols.find(code); entry != symbols.end()) return std::string(entry->second);
  return code >= ' ' && code <= '?' ? std::string(1, static_cast<char>(code)) : "\uFFFD";
}

std::string encode_code_point(std::int32_t code_point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size =
      utf8proc_encode_char(utf8proc_codepoint_valid(code_point) ? code_point : 0xFFFD, bytes.data());
  return {bytes.begin(), bytes.begin() + size};
}

}  // namespace referee::paper
