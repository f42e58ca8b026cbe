#include "paper/extraction/sentences.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/extraction/result_tokens.hpp"
#include "paper/extraction/sentence_counts.hpp"
#include "paper/extraction/unnamed_estimates.hpp"

namespace referee::paper {
namespace {

using Role = StatisticToken::Role;
using TokenSpan = std::span<const StatisticToken>;

std::string_view get_text_after(const Paper& paper, std::size_t offset, std::size_t max_bytes) {
  return std::string_view(paper.text).substr(offset, max_bytes);
}

// Returns the further values of `token` in a list such as `p = .03, .04 and .20`.
std::vector<std::string_view> find_list_values(const Paper& paper, const StatisticToken& token) {
  constexpr std::size_t kMaxListLength = 12;
  static const auto list_item =
      Regex::compile_jit(R"(^(?:,?\sand|,|\sor|;)\s([-–<]?\d*\.\d++)(?!\.\d|\s?%?\s?(?:CI|confidence)))");
  std::vector<std::string_view> values;
  if (token.number.empty() || token.is_dispersion() || token.role == Role::df) return values;
  for (std::size_t offset = token.span.end; values.size() < kMaxListLength;) {
    const RegexMatch match = list_item.match(get_text_after(paper, offset, 60));
    if (!match) break;
    values.push_back(match[1]);
    offset += match.get_end();
  }
  return values;
}

// Returns whether only punctuation, connective words or a unit separates `first` from `next`, so that they
// can belong to one result. `first_end` is the end of the list that `first` starts.
bool are_connected(const Paper& paper, const StatisticToken& first, std::size_t first_end,
                   const StatisticToken& next) {
  static const auto connective = Regex::compile_jit(
      R"(^(?!.*\n\s*\n)(?:[\s,;:()\[\]%*]++|\^\d|(?i:and|with|partial|generali[sz]ed|cohen's|hedges'?s?|cram[eé]r's|exact|adj(?:usted|\.)|(?:un)?corrected)"
      R"(|(?:one|two|1|2)-?\s?(?:tailed|sided)|bonferroni-?|holm-?|wald|robust|welch's|bootstrap(?:ped)?|bca)){0,12}$)");
  static const auto unit = Regex::compile_jit(R"(^ ?(?:percentage\s)?[\p{L}%°/]{1,12}[\s,;(\[]{1,4}$)");
  static const auto page_break = Regex::compile_jit(R"(^[)\]]?[,;]\s{2,8}$)");
  const auto gap = paper[{first_end, std::max(first_end, next.span.start)}];
  if (gap.size() >= 60) return false;
  if (gap == ", " || connective.match(gap)) return true;
  const bool continues_result = !next.is_test() && !next.is_estimate() && next.role != Role::other;
  const bool may_have_unit = (first.is_estimate() || first.is_dispersion()) && next.role != Role::p;
  // An estimate's interval follows it directly, and has been attached to it.
  const bool is_detached = first.is_estimate() && !next.second_number.empty();
  return continues_result && (page_break.match(gap) || (may_have_unit && !is_detached && unit.match(gap)));
}

// Returns whether `token` states a significance level, as in a legend or a description of the methods.
bool is_threshold(const Paper& paper, const TextRegions& regions, const StatisticToken& token) {
  static const auto level = Regex::compile_jit(R"(^0?[.,](?:10?|05|01|005|0{2,3}1)$)");
  static const auto legend_symbol = Regex::compile_jit(R"((?:[*†‡+#§]|\^\w)[\s_:,=]{0,3}$)");
  static const auto definition = Regex::compile_jit(
      R"((?i)\b(?:consider|regard|as\s(?:statistically\s)?significant|deem|defin|denot|accept|threshold|criteri|cut-?off|bold|asterisk|set\s(?:at|to)|(?:significance|alpha)\s(?:level|was)|level\sof\s(?:statistical\s)?signif|indicat\w+\s(?:statistical\s)?signif))");
  if ((token.role != Role::p && token.name != "α") || !level.match(token.number)) return false;
  const std::size_t start = token.span.start;
  if (token.name == "α" || legend_symbol.match(paper[{start - std::min(start, 8UZ), start}])) return true;
  if (token.relation != "=" && regions.find_region(start).kind == RegionKind::table_text) return true;
  const bool is_parenthetical = start > 0 && paper.text[start - 1] == '(' && !token.number.ends_with("05");
  return !is_parenthetical && definition.match(paper[paper.expand_to_sentence(token.span)]);
}

class SentenceReader {
 public:
  SentenceReader(const Paper& paper, const TextRegions& regions) : paper_(paper), regions_(regions) {}

  // Reads `tokens`, each of which is connected to the previous one. `has_list` is true if any starts a list.
  void read_sequence(TokenSpan tokens, bool has_list) {
    const bool uses_commas = std::ranges::any_of(tokens, [](const StatisticToken& token) {
      return token.role != Role::df && token.number.contains(',') && has_decimal_comma(token.number);
    });
    comma_role_ = uses_commas ? CommaRole::decimals : CommaRole::thousands;
    if (!has_list || !read_parallel_lists(tokens)) read_results(tokens);
    for (const StatisticToken& token : tokens) add_named_numbers(token, has_list);
  }

  SentenceScan scan;

 private:
  void read_results(TokenSpan tokens) {
    const bool may_p_precede = std::ranges::count(tokens, Role::p, &StatisticToken::role) == 1 &&
                               std::ranges::count_if(tokens, &StatisticToken::is_test) == 1;
    while (!tokens.empty()) {
      ResultTokens parts = take_result_tokens(tokens, may_p_precede);
      // In a list of values, the pairing of statistics and p-values is unknown.
      if (starts_list(parts.test)) continue;
      if (starts_list(parts.p) && (parts.test != nullptr || parts.estimate != nullptr)) parts.p = nullptr;
      add_result(parts);
    }
  }

  [[nodiscard]] bool starts_list(const StatisticToken* token) const {
    static const auto range_or_fraction = Regex::compile_jit(R"(^(?:\s?[-–]\s?\d*\.\d|\s?[/%]))");
    return token != nullptr && (range_or_fraction.match(get_text_after(paper_, token->span.end, 20)) ||
                                !find_list_values(paper_, *token).empty());
  }

  // Reads `t = 2.2 and 3.1, p = .04 and .004, respectively`. Returns false unless each role has the same
  // number of values, apart from a df or an n that all share.
  bool read_parallel_lists(TokenSpan tokens) {
    std::map<Role, std::vector<StatisticToken>> values_by_role;
    TextSpan span = tokens[0].span;
    std::size_t result_count = 0;
    for (StatisticToken token : tokens) {
      auto& values = values_by_role[token.role];
      values.push_back(token);
      span.end = token.span.end;
      for (const std::string_view value : find_list_values(paper_, token)) {
        if (value.starts_with('<')) token.relation = "<";
        token.number = value.substr(value.starts_with('<') ? 1 : 0);
        values.push_back(token);
        token.relation = values.front().relation;
        span.end = paper_.get_span(value).end;
      }
      result_count = std::max(result_count, values.size());
    }
    const auto is_parallel = [&](const auto& entry) {
      const auto& [role, values] = entry;
      return values.size() == result_count || (values.size() == 1 && (role == Role::df || role == Role::n));
    };
    constexpr std::size_t kMaxResults = 13;
    if (result_count > kMaxResults || !std::ranges::all_of(values_by_role, is_parallel) ||
        !paper_[paper_.expand_to_sentence(span)].contains("respectively"))
      return false;
    for (std::size_t index = 0; index < result_count; ++index) {
      std::vector<StatisticToken> selected;
      selected.reserve(values_by_role.size());
      for (const auto& [role, values] : values_by_role)
        selected.push_back(values[std::min(index, values.size() - 1)]);
      std::ranges::sort(selected, {}, [](const StatisticToken& token) { return token.span.start; });
      for (TokenSpan remaining = selected; !remaining.empty();) {
        ResultTokens parts = take_result_tokens(remaining, true);
        parts.span = span;
        add_result(parts);
      }
    }
    return true;
  }

  void add_result(const ResultTokens& parts) {
    const RegionKind region = regions_.find_region(parts.span.start).kind;
    const bool is_complete_test = parts.test != nullptr && parts.p != nullptr;
    const bool is_prose = region == RegionKind::prose || region == RegionKind::table_text;
    const bool is_named_estimate =
        parts.estimate != nullptr && region != RegionKind::table_body &&
        (parts.p != nullptr || parts.std_error != nullptr || parts.interval != nullptr);
    if (!is_prose && !is_complete_test && !is_named_estimate) return;
    if (parts.test == nullptr && parts.estimate == nullptr && parts.interval == nullptr) {
      const StatisticToken* only_token = parts.effects.empty() ? parts.p : parts.effects[0].value;
      // With arguments, as in `f(2, 3)`, the name is that of a function.
      if (only_token == nullptr || !only_token->df.empty() || is_threshold(paper_, regions_, *only_token))
        return;
    }
    auto builder = build_result(paper_, parts, comma_role_);
    if (!builder) return;
    static const auto open_function_call = Regex::compile_jit(R"(\w\([^()]*$)");
    if (parts.estimate != nullptr && parts.estimate->name == "mean" &&
        open_function_call.match(builder->result.statistic.location.before))
      return;
    scan.add_result(std::move(*builder));
  }

  // Adds the numbers of `token` if its name is statistical, even if it is in no result.
  void add_named_numbers(const StatisticToken& token, bool has_list) {
    if (token.role == Role::other || token.number.empty() || token.name.empty()) return;
    const RegionKind region = regions_.find_region(token.span.start).kind;
    const bool is_count = token.role == Role::n || token.role == Role::df;
    if (region == RegionKind::code || region == RegionKind::bibliography ||
        (!is_count && !token.has_decimals()) ||
        (token.role == Role::n && (token.relation != "=" || !token.df.empty())))
      return;
    const CommaRole comma_role = token.role == Role::p ? CommaRole::decimals
                                 : is_count            ? CommaRole::thousands
                                                       : comma_role_;
    const bool is_in_result = !scan.results.empty() && scan.results.back().statistic.roles_by_offset.contains(
                                                           paper_.get_span(token.number).start);
    if (!is_in_result)
      scan.numbers.push_back({locate_number(paper_, token.number, token.relation, comma_role),
                              is_threshold(paper_, regions_, token)});
    if (!token.second_number.empty())
      scan.numbers.push_back({locate_number(paper_, token.second_number, "", comma_role)});
    if (!has_list) return;
    for (const std::string_view value : find_list_values(paper_, token)) {
      const std::size_t relation_length = value.starts_with('<') ? 1 : 0;
      scan.numbers.push_back({locate_number(paper_, value.substr(relation_length),
                                            value.substr(0, relation_length), comma_role)});
    }
  }

  const Paper& paper_;
  const TextRegions& regions_;
  CommaRole comma_role_ = CommaRole::thousands;
};

}  // namespace

SentenceScan scan_sentences(const Paper& paper, const TextRegions& regions, TextSpan chunk) {
  const auto tokens = add_unnamed_estimates(paper, regions, find_statistic_tokens(paper, chunk));
  SentenceReader reader(paper, regions);
  bool has_list = false;
  for (std::size_t first = 0, end = 1; first < tokens.size(); ++end) {
    const StatisticToken& last = tokens[end - 1];
    auto list = find_list_values(paper, last);
    // A number that starts the next token is not a list item.
    if (end < tokens.size() && !list.empty() && paper.get_span(list.back()).end > tokens[end].span.start)
      list.clear();
    has_list = has_list || !list.empty();
    const std::size_t last_end = list.empty() ? last.span.end : paper.get_span(list.back()).end;
    if (end < tokens.size() && are_connected(paper, last, last_end, tokens[end])) continue;
    reader.read_sequence(TokenSpan(tokens).subspan(first, end - first), std::exchange(has_list, false));
    first = end;
  }
  SentenceScan scan = std::move(reader.scan);
  add_count_results(paper, regions, chunk, scan);
  const auto get_result_start = [](const SentenceResult& result) { return result.statistic.location.start; };
  if (!std::ranges::is_sorted(scan.results, {}, get_result_start))
    std::ranges::stable_sort(scan.results, {}, get_result_start);
  // Of two entries for one number, the first is that of its result.
  const auto get_number_start = [](const StatisticNumber& entry) { return entry.number.span.start; };
  std::ranges::stable_sort(scan.numbers, {}, get_number_start);
  const auto duplicates = std::ranges::unique(scan.numbers, {}, get_number_start);
  scan.numbers.erase(duplicates.begin(), duplicates.end());
  return scan;
}

}  // namespace referee::paper
