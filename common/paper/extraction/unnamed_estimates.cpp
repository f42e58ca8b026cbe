#include "paper/extraction/unnamed_estimates.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/extraction/prose_numbers.hpp"

namespace referee::paper {
namespace {

using EstimateRole = StatisticToken::Role;

// What separates a number from the error or interval after it.
enum class EstimateGap : std::uint8_t { unrelated, words, unit, empty };

EstimateGap classify_gap(std::string_view gap) {
  static const auto empty = Regex::compile_jit(R"(^ ?%?\s?$)");
  static const auto unit = Regex::compile_jit(
      R"(^(?: ?%)?(?:[\s-]?(?:(?:percent(?:age)?\s|log\s)?points?|per\s?cent|pp|(?:year|month|week|day|hour|minute|second)s?|[kmcµμ]?[gmLs](?:\^?[23])?|mm\s?Hg|°C))?)"
      R"((?:\s?(?:[,;]\s?)?[(\[]?\s?|\)?,?\s(?:with|has|and)\san?\s)$)");
  static const auto words = Regex::compile_jit(
      R"(^(?: ?%)?(?:[\s-]?per\s[\d, ]*\d|[\s-]?(?!(?:and|or|in|of|for|to|the|a|is|was|with|vs|versus|at|on)\b)[\p{L}°/][\p{L}\d%°/^·-]*+){1,4})"
      R"(\s?(?:[,;]\s?)?[(\[]?\s?$)");
  if (empty.match(gap)) return EstimateGap::empty;
  if (unit.match(gap)) return EstimateGap::unit;
  return words.match(gap) ? EstimateGap::words : EstimateGap::unrelated;
}

// Returns the text before `offset` in its sentence, up to a maximum length.
std::string_view get_preceding_clause(const Paper& paper, std::size_t offset) {
  constexpr std::size_t kMaxClauseBytes = 120;
  const std::size_t start = paper.expand_to_sentence({offset, offset}).start;
  return paper[{std::clamp(offset - std::min(offset, kMaxClauseBytes), std::min(start, offset), offset),
                offset}];
}

// Sets the role of `estimate` from the last word in `clause` that names a kind of estimate.
void infer_estimate_role(std::string_view clause, StatisticToken& estimate) {
  constexpr std::size_t kMaxKeywordDistance = 40;
  static const auto keyword = Regex::compile_jit(
      R"(\b(?:([aA]?(?:OR|HR|RR|IRR)s?\b|(?i:(?:odds|hazard|risk|rate|prevalence)\sratio|relative\srisk))|((?i:medians?\b))|((?<!on |in |of )(?i:means?\b|average[ds]?\b)))"
      R"(|((?i:coefficient|slope|elasticit|effect\b|estimate\b|difference|change\b|by\s(?:\w+\s)?\$?$)))|(β))");
  static const auto endpoint = Regex::compile_jit(R"(\b(?:from|to|vs\.?|versus|than|with)\s\$?$)");
  estimate.role = EstimateRole::estimate;
  const bool is_endpoint = static_cast<bool>(endpoint.match(clause));
  for (const RegexMatch& match : keyword.find_all(clause)) {
    const bool is_near = clause.size() - match.get_end() <= kMaxKeywordDistance;
    if (match.has_group(1)) {
      estimate.role = is_near ? EstimateRole::ratio : EstimateRole::estimate;
    } else if (match.has_group(2) || match.has_group(3)) {
      estimate.role = match.has_group(2) ? EstimateRole::median : EstimateRole::mean;
    } else if (!is_endpoint) {
      estimate.role = is_near ? EstimateRole::coefficient : EstimateRole::estimate;
    }
  }
}

// Returns whether `interval`, which excludes `estimate`, may describe another quantity or use another scale.
bool may_describe_other_quantity(std::string_view clause, const StatisticToken& estimate,
                                 const StatisticToken& interval) {
  static const auto comparison = Regex::compile_jit(
      R"((?:\b(?:to|and|than|with)|[\d%],|[-–±/])\s?\$?$|\b(?:vs?|versus|compared|respectively)\b)");
  const double value = parse_normalized_number(normalize_prose_number(estimate.number));
  const auto is_inside = [&](double candidate) {
    return interval.contains_value(fmt::format("{:.3f}", candidate));
  };
  return estimate.is_tentative || !estimate.has_decimals() || comparison.match(clause) ||
         std::ranges::any_of(
             std::array{-value, value / 100, value * 100, 1 - (value / 100), 1 + (value / 100)}, is_inside);
}

// Returns whether `dispersion` can belong to `estimate`, which `gap` separates from it.
bool can_attach(const Paper& paper, const StatisticToken& estimate, EstimateGap gap,
                const StatisticToken& dispersion) {
  if (gap == EstimateGap::unrelated) return false;
  const bool is_bare = dispersion.name.empty();
  if (dispersion.role == EstimateRole::spread && is_bare) {
    const auto has_percent_sign = [&](std::string_view number) {
      return paper.text[paper.get_span(number).end] == '%';
    };
    return gap == EstimateGap::empty && estimate.has_decimals() &&
           (is_digit(dispersion.number[0]) || dispersion.number[0] == '.') &&
           (has_percent_sign(estimate.number) || !has_percent_sign(dispersion.number));
  }
  if (dispersion.second_number.empty() || dispersion.contains_value(estimate.number)) return true;
  const bool has_unknown_sign = std::ranges::any_of(
      std::array{estimate.number, dispersion.number, dispersion.second_number}, starts_with_unknown_sign);
  if (has_unknown_sign) return gap != EstimateGap::words;
  if (!estimate.name.empty())
    return gap != EstimateGap::words && (!is_bare || estimate.role == EstimateRole::ratio);
  return !is_bare &&
         !may_describe_other_quantity(get_preceding_clause(paper, estimate.span.start), estimate, dispersion);
}

// Returns the span in which to search for the estimate of `dispersion`. It starts at a word boundary.
TextSpan find_search_span(const Paper& paper, const StatisticToken& dispersion, std::size_t min_offset) {
  constexpr std::size_t kMaxDistance = 110;
  // In "by 3.8 points (from 14.8% to 11.0%; 95% CI, 1.4-6.1)", the interval is that of the change.
  static const auto endpoints = Regex::compile_jit(R"(\(from\s[\d.]++%?\sto\s[\d.]++%?[;,]\s$)");
  TextSpan span{dispersion.span.start - std::min(dispersion.span.start, kMaxDistance), dispersion.span.start};
  while (span.start > 0 && span.start < span.end && !is_space(paper.text[span.start - 1])) ++span.start;
  span.start = std::clamp(min_offset, span.start, span.end);
  if (const RegexMatch match = endpoints.match(paper[span])) span.end = span.start + match.get_start();
  return span;
}

// Attaches `dispersion` to the last of `tokens`, or to a new token for the number before it. Returns whether
// either succeeded.
bool attach_to_estimate(const Paper& paper, const StatisticToken& dispersion,
                        std::vector<StatisticToken>& tokens) {
  const TextSpan search_span =
      find_search_span(paper, dispersion, tokens.empty() ? 0 : tokens.back().span.end);
  const auto get_gap = [&](std::size_t start) {
    return classify_gap(paper[{std::min(start, search_span.end), search_span.end}]);
  };
  const std::vector<ProseNumber> numbers = find_prose_numbers(paper.text, search_span);
  if (numbers.empty()) {
    if (tokens.empty() || tokens.back().span.end < search_span.start) return false;
    StatisticToken& previous = tokens.back();
    const bool may_be_estimate = previous.is_estimate() || previous.role == EstimateRole::other;
    const bool may_have_interval =
        previous.role == EstimateRole::effect_size || previous.role == EstimateRole::r;
    if ((!may_be_estimate && (!may_have_interval || dispersion.role != EstimateRole::interval)) ||
        !can_attach(paper, previous, get_gap(previous.span.end), dispersion))
      return false;
    if (previous.role == EstimateRole::other) {
      const std::size_t number_start = paper.get_span(previous.number).start;
      const std::string_view clause = get_preceding_clause(paper, number_start);
      // The name of an earlier token describes only that token.
      const std::size_t max_length =
          number_start - (tokens.size() > 1 ? tokens[tokens.size() - 2].span.end : 0);
      infer_estimate_role(clause.substr(clause.size() - std::min(clause.size(), max_length)), previous);
      previous.is_tentative = true;
    }
    previous.span.end = dispersion.span.start;
    return true;
  }
  const ProseNumber& number = numbers.back();
  if (number.defect == NumberDefect::malformed || !number.relation.empty() ||
      number.span.end > search_span.end || number.span.start < search_span.start)
    return false;
  const EstimateGap gap = get_gap(number.span.end);
  StatisticToken estimate{.span = {number.span.start, dispersion.span.start},
                          .relation = "=",
                          .number = paper[number.span],
                          .is_tentative = gap == EstimateGap::words};
  // Without punctuation, as in "2 SD above" or "3 groups SE", a name does not refer back to the number.
  const bool is_delimited = dispersion.name.empty() || dispersion.name == "±" ||
                            (estimate.has_decimals() && gap != EstimateGap::words) ||
                            paper[estimate.span].find_first_of("([,;") != std::string_view::npos;
  if (!is_delimited || !can_attach(paper, estimate, gap, dispersion)) return false;
  infer_estimate_role(get_preceding_clause(paper, number.span.start), estimate);
  tokens.push_back(estimate);
  return true;
}

}  // namespace

std::vector<StatisticToken> add_unnamed_estimates(const Paper& paper, const TextRegions& regions,
                                                  std::span<const StatisticToken> tokens) {
  std::vector<StatisticToken> completed;
  completed.reserve(tokens.size());
  for (const StatisticToken& token : tokens) {
    if (token.is_dispersion()) {
      const RegionKind region = regions.find_region(token.span.start).kind;
      const bool is_prose = region == RegionKind::prose || region == RegionKind::table_text;
      const bool is_attached = is_prose && attach_to_estimate(paper, token, completed);
      if (!is_attached && (token.name.empty() || token.name == "±")) continue;
    }
    completed.push_back(token);
  }
  return completed;
}

}  // namespace referee::paper
