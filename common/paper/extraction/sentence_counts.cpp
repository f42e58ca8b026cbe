#include "paper/extraction/sentence_counts.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {
namespace {

// The groups of one notation, in which 0 means that it has no such number.
struct CountNotation {
  std::string_view pattern;
  int count_group, total_group, percent_group;
};

// `#` is an integer, `§` a percentage, `÷` the separator before a denominator, and `…` up to three words.
constexpr auto kCountNotations = std::to_array<CountNotation>({
    {R"(#÷#…(?:\s?[(\[]|[,;]\s)§(?=[)\];,]))", 1, 2, 3},
    {R"(#…\s?[(\[]§[)\]]\s(?:out\s)?of\s(?:the\s|all\s)?#)", 1, 3, 2},
    {R"(§\s?[(\[](?:[nN]\s?=\s?)?#÷#(?=[)\];,]))", 2, 3, 1},
    {R"(§\s?[(\[][nN]\s?=\s?#(?=[)\]]))", 2, 0, 1},
    {R"([nN]\s?=\s?#[,;]\s§(?=[)\]]))", 1, 0, 2},
    {R"(#…\s?[(\[]§(?=[)\]]))", 1, 0, 2},
});

Regex compile_count_pattern() {
  std::vector<std::string> alternatives;
  alternatives.reserve(kCountNotations.size());
  for (const CountNotation& notation : kCountNotations) alternatives.emplace_back(notation.pattern);
  std::string pattern = R"((?<![\w.,/^$£€–-])(?:)" + join(alternatives, "|") + ")";
  for (const auto& [placeholder, replacement] :
       {std::pair("#", R"((\d{1,3}(?:[, ]\d{3})++|\d++)(?![\w%]|[.,]\d))"),
        {"§", R"((\d{1,3}+(?:\.\d++)?+) ?%)"},
        {"÷", R"((?: ?/ ?|\s(?:out\s)?of\s(?:the\s)?))"},
        {"…", R"((?:\s(?!(?:and|or|to|of|in|years|months|weeks|days)\b)[a-z-]++){0,3})"}})
    pattern = replace_all(pattern, placeholder, replacement);
  return Regex::compile_jit(pattern);
}

struct CountMatch {
  std::string_view count, total, percent;
};

CountMatch get_count_groups(const RegexMatch& match) {
  int first_group = 0;
  for (const auto& [pattern, count_group, total_group, percent_group] : kCountNotations) {
    if (match.has_group(first_group + 1))
      return {match[first_group + count_group], total_group == 0 ? "" : match[first_group + total_group],
              match[first_group + percent_group]};
    first_group += total_group == 0 ? 2 : 3;
  }
  return {};
}

bool is_plausible_count(const Paper& paper, const CountMatch& groups) {
  const auto parse_value = [](std::string_view printed) {
    return parse_normalized_number(normalize_number(printed));
  };
  const TextSpan span = paper.get_span(groups.count);
  if (parse_value(groups.percent) > 100) return false;
  if (!groups.total.empty()) return parse_value(groups.count) <= parse_value(groups.total);
  const bool is_named = paper[{span.start - std::min(span.start, 2UZ), span.start}].contains('=');
  return is_named || !find_prose_numbers(paper.text, span).empty();
}

}  // namespace

void add_count_results(const Paper& paper, const TextRegions& regions, TextSpan chunk, SentenceScan& scan) {
  static const auto count_pattern = compile_count_pattern();
  if (!paper[chunk].contains('%')) return;
  std::set<std::size_t> used_offsets;
  for (const SentenceResult& result : scan.results) {
    for (const auto& [offset, role] : result.statistic.roles_by_offset) used_offsets.insert(offset);
  }
  const auto is_used = [&](std::string_view printed) {
    return !printed.empty() && used_offsets.contains(paper.get_span(printed).start);
  };
  for (const RegexMatch& match : count_pattern.find_all(paper[chunk])) {
    const CountMatch groups = get_count_groups(match);
    const RegionKind region = regions.find_region(paper.get_span(groups.percent).start).kind;
    if ((region != RegionKind::prose && region != RegionKind::table_text) ||
        !is_plausible_count(paper, groups) || is_used(groups.count) || is_used(groups.percent) ||
        is_used(groups.total))
      continue;
    ResultBuilder builder(paper, CommaRole::thousands);
    Statistic& statistic = builder.result.statistic;
    statistic.test = Statistic::Test::count;
    statistic.count = builder.add_number(groups.count, "count");
    statistic.percent = builder.add_number(groups.percent, "percent");
    if (!groups.total.empty()) statistic.n = builder.add_number(groups.total, "n");
    // Words before the percentage may name another quantity, and a year is not a denominator.
    static const auto ambiguous =
        Regex::compile_jit(R"([a-z]\s[a-z-]+\s?[(\[]\d|[a-z][,;]|/(?:19|20)\d\d\b)");
    builder.result.is_tentative = static_cast<bool>(ambiguous.match(match[0]));
    builder.set_location(paper.get_span(match[0]));
    scan.add_result(std::move(builder));
  }
}

}  // namespace referee::paper
