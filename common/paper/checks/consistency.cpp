#include "paper/checks/consistency.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/checks/expected_p.hpp"
#include "paper/checks/granularity.hpp"
#include "paper/checks/intervals.hpp"
#include "paper/checks/record_check.hpp"
#include "paper/document/number_text.hpp"

namespace referee::paper {
namespace {

using Test = Statistic::Test;

ClosedInterval get_printed_p_range(const Statistic& result) {
  if (!result.p) return {kSignificanceLevel, 1};
  ClosedInterval interval = get_rounding_interval(*result.p, result.p_relation.value_or("="));
  // Spreadsheets and R print no bound below about 2.2e-16.
  if (interval.high > 0 && interval.high < 3e-16 && result.p_relation != "=") interval.high = 3e-16;
  return interval;
}

// Returns whether the printed p-value is significant at `kSignificanceLevel`, or `nullopt` if it is a bound
// that allows both.
std::optional<bool> is_printed_p_significant(const Statistic& result) {
  const double p = result.p ? parse_normalized_number(*result.p) : kSignificanceLevel;
  const std::string relation = result.p_relation.value_or("");
  if (relation.starts_with('<')) return p <= kSignificanceLevel ? std::optional(true) : std::nullopt;
  if (relation == "=") return p <= kSignificanceLevel;
  return p >= kSignificanceLevel ? std::optional(false) : std::nullopt;
}

std::string format_p_range(ClosedInterval p) {
  const std::string low = fmt::format("{:.3g}", p.low);
  const std::string high = fmt::format("{:.3g}", p.high);
  return low == high ? "p = " + low : fmt::format("p from {} to {}", low, high);
}

// Returns whether a multiplicity adjustment of `p` gives `printed`. No adjustment exceeds Bonferroni's.
// Unless the context indicates a family of comparisons, only the integer factors of Bonferroni and Holm are
// allowed.
bool fits_multiplicity_adjustment(ClosedInterval printed, ClosedInterval p, const CheckContext& context) {
  static const auto family =
      Regex::compile_jit(R"((?i)post[-\s]?hoc|pair-?wise|contrasts|comparisons|simple\s(?:main\s)?effects)");
  const auto comparison_count = static_cast<double>(context.comparison_count);
  if (comparison_count < 2 || printed.low <= p.high || printed.low > comparison_count * p.high) return false;
  return std::ceil(printed.low / p.high) * p.low <= printed.high || printed.high >= 1 ||
         family.match(context.passage);
}

// Returns why `printed` may be correct although it differs from `expected`, or `nullopt`.
std::optional<std::string> explain_p_difference(ClosedInterval printed, const ExpectedPValue& expected,
                                                const CheckContext& context) {
  const ClosedInterval& widest_p = expected.widest_p;
  if (printed.intersects(widest_p))
    return "It depends on degrees of freedom, or on a method, that the paper does not print.";
  if (context.local_caveats.is_resampled)
    return "The p is said to be exact or resampled, so it need not follow from the statistic.";
  if (printed.high > widest_p.high &&
      (context.local_caveats.is_corrected || context.global_caveats.is_corrected))
    return "The p is larger than the uncorrected one, and the paper speaks of a correction.";
  if (expected.has_one_sided_form &&
      (context.local_caveats.is_one_sided ||
       (context.global_caveats.is_one_sided && !context.local_caveats.is_two_sided)) &&
      (printed.intersects({widest_p.low / 2, widest_p.high / 2}) ||
       printed.intersects({1 - (widest_p.high / 2), 1 - (widest_p.low / 2)})))
    return "It fits a one-sided test, of which the paper speaks.";
  if (fits_multiplicity_adjustment(printed, widest_p, context))
    return fmt::format("It fits an adjustment for up to {} comparisons, which the paper does not state.",
                       context.comparison_count);
  return std::nullopt;
}

// Returns the expected p-value for the number of tails that the paper states or permits. Sets `result.tails`
// if that is one.
ClosedInterval select_tails(Statistic& result, const ExpectedPValue& expected, const CheckContext& context) {
  const ClosedInterval printed = get_printed_p_range(result);
  const ClosedInterval two_sided_p = expected.p;
  const ClosedInterval one_sided_p{two_sided_p.low / 2, two_sided_p.high / 2};
  const bool is_stated_one_sided = context.local_caveats.is_one_sided && !context.local_caveats.is_two_sided;
  const bool may_be_one_sided = expected.has_one_sided_form && result.p_relation &&
                                (context.local_caveats.is_one_sided || (context.global_caveats.is_one_sided &&
                                                                        !context.local_caveats.is_two_sided));
  if (may_be_one_sided &&
      (printed.intersects(one_sided_p) ? is_stated_one_sided || !printed.intersects(two_sided_p)
                                       : is_stated_one_sided && !printed.intersects(two_sided_p)))
    result.tails = 1;
  // An F that compares two variances is tested in both tails.
  const ClosedInterval doubled{2 * std::min(two_sided_p.low, 1 - two_sided_p.high),
                               2 * std::min(two_sided_p.high, 1 - two_sided_p.low)};
  if (result.test == Test::f && context.local_caveats.is_two_sided && !printed.intersects(two_sided_p) &&
      printed.intersects(doubled))
    return doubled;
  return result.tails ? one_sided_p : two_sided_p;
}

void set_p_range(Statistic& result, ClosedInterval p) {
  result.p_min = p.low;
  result.p_max = p.high;
}

void check_p_value(Statistic& result, const CheckContext& context) {
  auto expected = compute_expected_p(result, context);
  if (result.p && (parse_normalized_number(*result.p) < 0 || parse_normalized_number(*result.p) > 1)) {
    if (expected && expected->is_determined) set_p_range(result, expected->p);
    return record_check(result, false, "A p lies between 0 and 1.");
  }
  if (!expected) return;
  const ClosedInterval printed = get_printed_p_range(result);
  const ClosedInterval p = select_tails(result, *expected, context);
  if (expected->is_determined) set_p_range(result, p);
  if (!result.p_relation || (printed.intersects(expected->widest_p) && !expected->is_determined)) return;
  if (printed.intersects(p) || (result.table && printed.intersects(expected->widest_p)))
    return record_check(result, true, "");
  if (auto reason = explain_p_difference(printed, *expected, context)) {
    if (context.local_caveats.is_corrected && !context.local_caveats.is_resampled && printed.high > p.high)
      record_check(result, true, "");
    result.explanation = std::move(reason);
    return;
  }
  const auto significance = is_printed_p_significant(result);
  result.changes_significance =
      significance && (*significance ? p.low > kSignificanceLevel : p.high < kSignificanceLevel);
  const bool fits_one_sided = expected->has_one_sided_form && !result.tails && result.p_relation == "=" &&
                              printed.intersects({p.low / 2, p.high / 2});
  record_check(
      result, false,
      fmt::format("The {} {}{}.{}{}", result.statistic ? "statistic gives" : "estimate and its error give",
                  expected->is_determined ? "" : "at the least ", format_p_range(p),
                  result.changes_significance == true ? " That is on the other side of .05." : "",
                  fits_one_sided ? " The printed p would fit a one-sided test." : ""));
}

void check_stars(Statistic& result, const TableCell& cell, const CheckContext& context) {
  const std::string stars = result.stars.value_or("");
  if (!result.stars || cell.legend.empty() || (!stars.empty() && !cell.legend.contains(stars))) return;
  ClosedInterval legend_range{0, stars.empty() ? 1 : cell.legend.at(stars)};
  for (const auto& [symbol, bound] : cell.legend) {
    // R's symbol for .1 is a period, and some tables omit the symbol of the legend's largest level.
    if (bound < legend_range.high && (symbol.starts_with('*') || !stars.empty()))
      legend_range.low = std::max(legend_range.low, bound);
  }
  auto expected =
      result.p ? std::optional(ExpectedPValue{get_printed_p_range(result), get_printed_p_range(result)})
               : compute_expected_p(result, context);
  if (!expected) return;
  if (legend_range.intersects(expected->widest_p)) return record_check(result, true, "");
  result.explanation = explain_p_difference(legend_range, *expected, context);
  if (result.explanation) return;
  result.changes_significance =
      legend_range.high <= kSignificanceLevel
          ? expected->widest_p.low > kSignificanceLevel
          : legend_range.low >= kSignificanceLevel && expected->widest_p.high < kSignificanceLevel;
  record_check(result, false,
               fmt::format("{} but the cell gives {}.",
                           stars.empty() ? fmt::format("No star means p is at least {},", legend_range.low)
                                         : fmt::format("{} means {},", stars, format_p_range(legend_range)),
                           format_p_range({std::max(expected->p.low, 0.0), expected->p.high})));
}

void check_ratio(Statistic& result) {
  const auto ratio = compute_ratio_range(result);
  const bool is_wald_statistic =
      result.test == Test::t || result.test == Test::z || result.test == Test::coefficient;
  if (!ratio || !is_wald_statistic || !result.statistic || result.statistic_relation != "=") return;
  const bool is_consistent = ratio->intersects(get_rounding_interval(*result.statistic).to_absolute());
  // A standardized coefficient is often printed with the unstandardized standard error, and the null value is
  // not always 0.
  static const auto other_scale_or_null =
      Regex::compile_jit(R"(β|\b(?:a?OR|HR|RR|IRR)\b|(?i:beta|ratio|against|chance))");
  if (!is_consistent &&
      other_scale_or_null.match(result.table ? result.table->heading
                                             : result.location.before + result.location.excerpt +
                                                   result.location.after))
    return;
  record_check(result, is_consistent,
               fmt::format("The estimate over its error is {:.3g} to {:.3g}, not {}.", ratio->low,
                           ratio->high, *result.statistic));
}

// A standardized mean difference is t times sqrt(1/n1 + 1/n2), or at most 2t / sqrt(n) for pairs, so it is
// below 2t in any design.
void check_standardized_difference(Statistic& result) {
  constexpr double kMinFlaggedDifference = 2;
  if (result.test != Test::t || !result.df || !result.statistic || result.statistic_relation != "=") return;
  const double max_difference = 2 * get_rounding_interval(*result.statistic).to_absolute().high;
  for (const EffectSize& effect : result.effect_sizes) {
    if ((effect.name == "d" || effect.name == "g") && !effect.relation &&
        get_rounding_interval(effect.value).to_absolute().low >
            std::max(max_difference, kMinFlaggedDifference))
      record_check(result, false,
                   fmt::format("No sample sizes give {} = {} with t = {}.", effect.name, effect.value,
                               *result.statistic));
  }
}

// Names the numbers of a consistent result that were not recomputed from the others.
void describe_unchecked_numbers(Statistic& result) {
  if (result.consistent != true) return;
  if (has_asymmetric_interval(result)) {
    result.consistent.reset();
    return record_unchecked_numbers(
        result, "the interval, whose bounds are at very different distances from the estimate");
  }
  if (result.table) return;
  std::vector<std::string> names;
  if (result.p && !result.p_min) names.emplace_back("the exact p");
  if (result.ci_low) names.emplace_back("the interval's width");
  for (const EffectSize& effect : result.effect_sizes) names.push_back(effect.name);
  if (!names.empty()) record_unchecked_numbers(result, join(names, ", "));
}

}  // namespace

void check_consistency(Statistic& result, const CheckContext& context) {
  check_p_value(result, context);
  if (result.table && result.consistent != false) check_stars(result, *result.table, context);
  check_ratio(result);
  check_intervals(result, context);
  check_mean_granularity(result, context.passage);
  check_percentage(result, context.passage);
  check_standardized_difference(result);
  describe_unchecked_numbers(result);
}

void withdraw_inconsistency(Statistic& result, std::string_view reason) {
  if (result.consistent != false) return;
  result.consistent = result.changes_significance = std::nullopt;
  append_explanation(result, reason);
}

}  // namespace referee::paper
