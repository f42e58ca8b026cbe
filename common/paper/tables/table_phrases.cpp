#include "paper/tables/table_phrases.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {
namespace {

RegexMatch match_table_name(std::string_view text) {
  static const auto caption = Regex::compile_jit(
      R"(^[\s#*]*+((?i:(?:online|web|internet|extended data|appendix|supplement\w*+|suppl?\.) )*+))"
      R"((?:[eE]?T ?(?:a ?b ?l ?e|A ?B ?L ?E)|Tab\.|table(?= \d+$)|Tabelle|Tableau|Tabla|Tabela) *+)"
      R"(((?:[A-Z]{1,3}[-. ]?)?\d{1,3}(?:[.-]\d{1,3})?[a-zA-Z]?|(?:[A-Z]\.)?[IVX]{1,6}[AB]?|[A-Z](?=[:.]))\b)"
      R"((?=\*{0,2}(?:\s*$|\s*[:—–|\uFFFD]|\s?[.-](?!\d)|\s+[^\sa-z,;()]|\s\s|,?\s*\(?(?i:cont))))");
  return caption.match(text);
}

}  // namespace

std::optional<std::string> parse_table_name(std::string_view text) {
  const RegexMatch match = match_table_name(text);
  if (!match) return std::nullopt;
  // An appendix may number its tables from 1 again.
  const bool needs_prefix = !is_letter(match[2][0]) || !std::ranges::any_of(match[2], is_digit);
  return fmt::format("{}Table {}", needs_prefix ? match[1] : "", match[2]);
}

bool is_bare_table_name(std::string_view text) {
  const RegexMatch match = match_table_name(text);
  return match && trim(text.substr(match.get_end())).size() < 2;
}

bool is_figure_caption(std::string_view text) {
  static const auto caption = Regex::compile_jit(
      R"(^\s*+(?:Appendix )?F ?(?i:i ?g(?: ?u ?r ?e)?)\.? *+(?:[A-Z]\.?)?[\dIVX]++(?:\s*$|\s?[:.—–|]|\s+[A-Z]))");
  return static_cast<bool>(caption.match(text));
}

bool is_continuation_notice(std::string_view text) {
  static const auto notice =
      Regex::compile_jit(R"((?i)^(?:.{0,30}?\b|.*\()(?:c ?ontinue[ds]|cont(?:\.|'?d\b|(?=\)))|concluded))"
                         R"((?: (?:on|from|overleaf)\b.{0,25})?\W*$)");
  return text.size() < 400 && notice.match(text);
}

bool is_panel_title(std::string_view text) {
  static const auto title = Regex::compile_jit(
      R"(^\s*+(?:(?i:panel|part) +(?:[A-Za-z]|\d|[IVX]{1,4})\b|(?:\(?[A-H][.):]|\([a-h]\)) +(?:[A-Z][A-Za-z]|\d{4})))");
  return static_cast<bool>(title.match(text));
}

bool is_note_start(std::string_view text) {
  static const auto start = Regex::compile_jit(
      R"(^\s*+(?:(?i:n ?otes?\b|sources? ?[:.]|abbreviations?\b|signif|legend\b|\*? ?p ?<)"
      R"(|(?:[\w-]+ ){0,3}(?:errors?|statistics?|values?|intervals?|deviations?)\b.{0,60}\bin (?:paren|brack|square)))"
      R"(|\^?[*†‡]+_? ?[,a-zA-Z<\d.]|\^?\+ ?p\b|\^[a-z]|[a-e] {1,2}[A-Z][a-z-]* \w+ \w))");
  return static_cast<bool>(start.match(text));
}

bool is_year_text(std::string_view text) {
  static const auto years = Regex::compile_jit(
      R"(^\(?(?:[<>]=? ?)?(?:1[89]|20)\d\d(?: ?(?:[-–/]{1,2}|to) ?(?:1[89]|20)?\d\d?)?\)?(?:\^\w)?$)");
  return text.size() >= 4 && years.match(text);
}

bool is_column_number_text(std::string_view text) {
  static const auto number = Regex::compile_jit(R"(^[(\[] ?(?:[1-9]\d?[a-z']?|[IVX]{1,4}) ?[)\]](?:\^\w)?$)");
  return text.size() < 10 && number.match(text);
}

}  // namespace referee::paper
