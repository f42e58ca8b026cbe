#include "paper/extraction/table_notes.hpp"

#include <array>
#include <cmath>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "paper/document/number_text.hpp"
#include "paper/extraction/standard_error_type.hpp"

namespace referee::paper {
namespace {

using Legend = std::map<std::string, double>;

constexpr std::string_view kBracketContentPattern =
    R"((?i:(standard\s?err|\bstd\.?\s?err|\bs\.?e\.?s?\b)|(\b[tz][-\s]{0,2}(?:stat|value|ratio|score))|(\bp[-\s]{0,2}val))"
    R"(|(confidence\s(?:interval|limit)|\bCIs?\b)|(standard\s?dev|\bstd\.?\s?dev|\bs\.?d\.?s?\b)|(\b(?:interquartile\s)?ranges?\s(?:are\s|is\s)?(?:\w+\s)?in\s$|\bIQR)|(\bpercentages\s(?:are\s)?(?:\w+\s)?in\s$)))";
constexpr std::string_view kLegendSymbolPattern = R"((?:\*(?: ?\^?\*){0,3}+|[†‡]|\+))";

Quantity get_matched_quantity(const RegexMatch& match) {
  using enum Quantity;
  constexpr std::array kQuantities{std_error, statistic, p, interval, sd, range, percent};
  for (int group = 1; group <= std::ssize(kQuantities); ++group) {
    if (match.has_group(group)) return kQuantities.at(static_cast<std::size_t>(group - 1));
  }
  return unknown;
}

// Assigns to each mention of brackets the first field name before it in its clause, or else the first after
// it.
void read_brackets(std::string_view text, TableNotes& notes) {
  static const auto mention = Regex::compile_jit(R"((?i)parenthes[ie]s|(?:square\s)?brackets)");
  static const auto clause_end =
      Regex::compile_jit(R"(;|(?<![A-Z]|\b[a-z]|[Ss]td|[Ee]rr|[Dd]ev)\.\s|(?i:parenthes[ie]s|brackets))");
  static const auto field_name = Regex::compile_jit(kBracketContentPattern);
  for (const RegexMatch& match : mention.find_all(text)) {
    std::string_view before = text.substr(0, match.get_start())
                                  .substr(match.get_start() - std::min<std::size_t>(match.get_start(), 250));
    if (const auto ends = clause_end.find_all(before); !ends.empty())
      before.remove_prefix(ends.back().get_end());
    std::string_view after = text.substr(match.get_end(), 100);
    if (const RegexMatch end = clause_end.match(after)) after = after.substr(0, end.get_start());
    // In "t statistics from robust standard errors", the brackets contain the first field.
    const RegexMatch field_match =
        field_name.match(before) ? field_name.match(before) : field_name.match(after);
    if (field_match)
      notes.quantity_by_bracket.emplace(to_lower(match[0]).starts_with('p') ? '(' : '[',
                                        get_matched_quantity(field_match));
  }
}

// Converts a confidence level, such as 95%, to the significance level.
double parse_significance_level(std::string_view printed, bool is_percent) {
  const double value =
      parse_normalized_number(normalize_number(printed, CommaRole::decimals)) / (is_percent ? 100 : 1);
  return value > 0.5 ? std::round((1 - value) * 1e6) / 1e6 : value;
}

std::string normalize_symbol(std::string_view text) {
  return replace_all(replace_all(text, " ", ""), "^", "");
}

// Replaces "five percent" with "5 percent", and "two asterisks" with `**`.
std::string replace_legend_words(std::string_view text) {
  static const auto word = Regex::compile_jit(
      R"((?i)\b(?:(?:(one|a single|single)|(two|double)|(three|triple))\s(?:asterisk|star)s?\b|(?:(one)|(five)|(ten))(?=(?:[,-]?\s(?:and\s|or\s)?(?:one|five|ten))*[-\s]per\s?cent)))");
  constexpr std::array kReplacements{"*", "**", "***", "1", "5", "10"};
  std::string replaced;
  std::size_t offset = 0;
  for (const RegexMatch& match : word.find_all(text)) {
    replaced += text.substr(offset, match.get_start() - offset);
    for (int group = 1; group <= std::ssize(kReplacements); ++group) {
      if (match.has_group(group)) replaced += kReplacements.at(static_cast<std::size_t>(group - 1));
    }
    offset = match.get_end();
  }
  return replaced.append(text.substr(offset));
}

// Parses a list of symbols and a list of levels, in either order, as in "** and * denote 1% and 5%".
Legend parse_legend_lists(std::string_view text) {
  static const std::string symbols =
      fmt::format(R"(({0}(?:(?:,?\s(?:and|or)\s|\s?[,/]\s?)\^?{0}){{1,3}}))", kLegendSymbolPattern);
  static const auto symbols_first =
      Regex::compile_jit("(?i)" + symbols + R"([^\d*]{0,120}((?:\d*\.?\d+[^\d*]{0,20}){2,4}))");
  static const auto levels_first = Regex::compile_jit(
      R"((?i)(?<![\d.])((?:\d*\.?\d++[-%,/\s]{0,4}(?:and\s|or\s|per\s?cent,?\s)*+){2,4})[^\d*.;]{0,80}\^?)" +
      symbols);
  static const auto symbol = Regex::compile_jit(kLegendSymbolPattern);
  static const auto number = Regex::compile_jit(R"(\d*\.?\d+)");
  const RegexMatch reversed_match = levels_first.match(text);
  const RegexMatch match = reversed_match ? reversed_match : symbols_first.match(text);
  const std::string_view level_list = match[reversed_match ? 1 : 2];
  const auto symbol_matches = symbol.find_all(match[reversed_match ? 2 : 1]);
  const auto levels = number.find_all(level_list);
  Legend legend;
  for (std::size_t index = 0; index < std::min(levels.size(), symbol_matches.size()); ++index) {
    const bool is_percent = level_list.contains("%") || level_list.contains("cent") ||
                            parse_normalized_number(std::string(levels[0][0])) >= 1;
    legend[normalize_symbol(symbol_matches[index][0])] =
        parse_significance_level(levels[index][0], is_percent);
  }
  return legend;
}

// Parses pairs of a symbol and a level, as in "* p < .05", "* 0.10" or "5% (**)".
Legend parse_legend_pairs(std::string_view text) {
  static const std::string level = R"((\d*[.,]\d+|\d+)[-\s]?(%|per\s?cent)?)";
  static const auto symbol_first = Regex::compile_jit(
      fmt::format(R"((?i)(?<![\d*)])({}))", kLegendSymbolPattern) +
      R"([\s:=_]{0,3}(?:(?:denotes?|indicates?|means|if|for)\s)?(?:(?:p(?:[-\s]?value)?\s?)?(?:<=?|≤)|(?:statistical(?:ly)?\s)?significan[a-z]{1,2}\sat(?:\sthe)?(?:\sp\s?<)?|(?=\d+\s?(?:%|per\s?cent))|(?=0?\.(?:10?|0{1,3}[15])(?!\d)))\s?)" +
      level);
  static const auto level_first = Regex::compile_jit(
      fmt::format(R"((?i)(?<![\d.]){}(?:\slevel)?[\s(=:^]{{0,3}}({}))", level, kLegendSymbolPattern));
  Legend legend;
  for (const RegexMatch& match : symbol_first.find_all(text))
    legend.emplace(normalize_symbol(match[1]), parse_significance_level(match[2], match.has_group(3)));
  Legend reversed_legend;
  for (const RegexMatch& match : level_first.find_all(text)) {
    if (const double value = parse_significance_level(match[1], match.has_group(2));
        value > 0 && value <= 0.1)
      reversed_legend.emplace(normalize_symbol(match[3]), value);
  }
  return reversed_legend.size() > std::max(legend.size(), 1UZ) ? reversed_legend : legend;
}

Legend parse_legend(std::string_view printed_text) {
  static const auto r_legend = Regex::compile_jit(R"(\b0\s+\S\*\*\*\S\s+0\.001\s+\S\*\*\S\s+0\.01\b)");
  if (r_legend.match(printed_text)) return {{"***", 0.001}, {"**", 0.01}, {"*", 0.05}};
  const std::string text = replace_legend_words(printed_text);
  if (!text.contains('*') && !text.contains('+') && !text.contains("†") && !text.contains("‡")) return {};
  Legend legend = parse_legend_lists(text);
  if (legend.empty()) legend = parse_legend_pairs(text);
  // More stars must mean a smaller level. Otherwise the legend was parsed wrongly, and is discarded.
  for (const std::string stars : {"*", "**", "***"}) {
    if (legend.contains(stars) && legend.contains(stars + "*") && legend[stars] <= legend[stars + "*"])
      return {};
  }
  return legend;
}

// Sets `has_ratios`, and `ratio_columns` if each clause that mentions ratios names its columns.
void read_ratio_scope(std::string_view text, TableNotes& notes) {
  static const auto ratios = Regex::compile_jit(
      R"(\b(?:a?OR|HR|IRR|RR)s?\b|(?i)exponentiated|(?:odds|hazards?|risk|rate)[-\s]ratio|relative\srisk)");
  static const auto clause = Regex::compile_jit(R"((?:[^.;]|\.(?=\S|\s[(\d]))++)");
  static const auto column_list = Regex::compile_jit(
      R"((?i)(?:(?:columns?|cols?\.|models?)\s\(?|\()\d\d?\b\)?(?:(?:,?\sand\s|,\s?|\s?[-–]\s?|\s(?:to|through)\s)\(?\d\d?\b\)?)*+)");
  static const auto column_range = Regex::compile_jit(R"((\d+)(?:\)?\s?(?:[-–]|to|through)\s?\(?(\d+))?)");
  static const auto exception =
      Regex::compile_jit(R"((?i)\b(?:except|but|apart from|other than|while|whereas)\b)");
  notes.has_ratios = static_cast<bool>(ratios.match(text));
  if (!notes.has_ratios) return;
  for (const RegexMatch& match : clause.find_all(text)) {
    if (!ratios.match(match[0])) continue;
    const auto lists = column_list.find_all(match[0]);
    // In "odds ratios, except in column (3)", the listed columns are the others.
    if (lists.empty() || exception.match(match[0], ratios.match(match[0]).get_end()))
      return notes.ratio_columns.clear();
    for (const RegexMatch& list : lists) {
      for (const RegexMatch& range : column_range.find_all(list[0])) {
        const std::size_t last = std::stoul(std::string(range[range.has_group(2) ? 2 : 1]));
        for (std::size_t column = std::stoul(std::string(range[1])); column <= last; ++column)
          notes.ratio_columns.insert(column);
      }
    }
  }
}

}  // namespace

TableNotes TableNotes::parse_notes(std::string_view text) {
  static const auto null_outside_interval = Regex::compile_jit(
      R"((?i)\*\W{0,3}(?:(0|zero)|(1)|null\shypothesis\svalue)\s(?:is\s)?outside\s(?:of\s)?(?:the\s)?(?:\d+%\s)?(?:confidence|credible))");
  static const auto qualified_p = Regex::compile_jit(
      R"((?i)(?:robust|bootstrap\w*|permutation|inference|adjusted|corrected|FWER|wolf|sharpened|exact)\W{1,3}p\W?val|\bp\W?values?\b[^.;]{0,80}(?:bootstrap|permut|randomi[sz]ation|adjust|correct|equal|joint))");
  static const auto means_statement = Regex::compile_jit(
      R"((?i)(?:\b(?:values|data|numbers|results|entries)\s(?:are|represent|show)\s(?:\w+\s){0,2}|\()means?,?\s(?:and|with)\s(?:their\s)?(?:(standard\serr|s\.?e)|standard\sdev|s\.?d))");
  const std::string single_line = collapse_whitespace(text);
  TableNotes notes{.descriptive_formats = find_descriptive_formats(single_line),
                   .legend = parse_legend(single_line),
                   .is_clustered = to_lower(single_line).contains("cluster") || single_line.contains("by:"),
                   .has_qualified_p = static_cast<bool>(qualified_p.match(single_line)),
                   .standard_error_type = parse_standard_error_type(single_line)};
  if (const RegexMatch match = means_statement.match(single_line); match && notes.descriptive_formats.empty())
    notes.descriptive_formats.push_back(
        {Quantity::mean, match.has_group(1) ? Quantity::std_error : Quantity::sd});
  if (const RegexMatch match = null_outside_interval.match(single_line)) {
    notes.starred_null_value.emplace();
    if (match.has_group(1) || match.has_group(2))
      notes.starred_null_value.emplace(match.has_group(1) ? 0 : 1);
  }
  read_brackets(single_line, notes);
  read_ratio_scope(single_line, notes);
  return notes;
}

}  // namespace referee::paper
