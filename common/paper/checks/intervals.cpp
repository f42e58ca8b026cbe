#include "paper/checks/intervals.hpp"

#include <algorithm>
#include <cmath>

#include "core/regex/regex.hpp"
#include "paper/checks/record_check.hpp"
#include "paper/document/number_text.hpp"

namespace referee::paper {
namespace {

constexpr double kMaxAsymmetry = 2.5;

// The values that round to each bound, in ascending order even if they are printed in descending order.
struct PrintedBounds {
  PrintedBounds(const std::string& first, const std::string& second)
      : low(get_rounding_interval(first)), high(get_rounding_interval(second)) {
    if (low.low > high.high) std::swap(low, high);
  }

  [[nodiscard]] ClosedInterval get_widest() const {
    return {std::min(low.low, high.low), std::max(low.high, high.high)};
  }

  ClosedInterval low, high;
};

void check_estimate_in_interval(Statistic& result, const std::string& estimate_text,
                                ClosedInterval interval) {
  const ClosedInterval estimate = get_rounding_interval(estimate_text);
  // A logit coefficient is often printed with the confidence interval of its odds ratio.
  const bool is_odds_ratio_interval = result.test != Statistic::Test::ratio &&
                                      result.test != Statistic::Test::mean &&
                                      result.test != Statistic::Test::median && interval.low > 0 &&
                                      interval.intersects({std::exp(estimate.low), std::exp(estimate.high)});
  if (interval.intersects(estimate) || !is_odds_ratio_interval)
    record_check(result, interval.intersects(estimate),
                 fmt::format("The estimate {} lies outside its interval, {} to {}.", estimate_text,
                             result.ci_low.value_or(""), result.ci_high.value_or("")));
}

// If one bound is that of a Wald interval, the other must be at a comparable distance from the estimate.
void check_interval_symmetry(Statistic& result, const PrintedBounds& bounds, const CheckContext& context) {
  constexpr ClosedInterval kCriticalValues{1.95, 2.1};
  static const auto asymmetric_method = Regex::compile_jit(
      R"((?i)boot|profile|credible|posterior|indirect|varian|one-(?:sided|tailed)|transform|ratio\b)");
  if (!result.estimate || !result.std_error || result.test != Statistic::Test::coefficient) return;
  const ClosedInterval estimate = get_rounding_interval(*result.estimate);
  const ClosedInterval error = get_rounding_interval(*result.std_error);
  const ClosedInterval wald{kCriticalValues.low * error.low, kCriticalValues.high * error.high};
  const ClosedInterval below{estimate.low - bounds.low.high, estimate.high - bounds.low.low};
  const ClosedInterval above{bounds.high.low - estimate.high, bounds.high.high - estimate.low};
  const ClosedInterval comparable{wald.low / kMaxAsymmetry, wald.high * kMaxAsymmetry};
  if (below.high < 0 || above.high < 0 || below.intersects(wald) == above.intersects(wald)) return;
  const bool is_low_suspect = above.intersects(wald);
  if ((is_low_suspect ? below : above).intersects(comparable) || asymmetric_method.match(context.passage))
    return;
  const double value = parse_normalized_number(*result.estimate);
  const ClosedInterval other_bound = is_low_suspect ? bounds.high : bounds.low;
  record_check(result, false,
               fmt::format("The estimate, its error and the {} bound put the {} bound near {:.3g}.",
                           is_low_suspect ? "upper" : "lower", is_low_suspect ? "lower" : "upper",
                           (2 * value) - ((other_bound.low + other_bound.high) / 2)));
}

// Returns whether the stars of `result` imply that the null value is outside its interval, or `nullopt` if
// they imply nothing at the interval's level.
std::optional<bool> infer_null_exclusion(const Statistic& result, const CheckContext& context) {
  constexpr double kTolerance = 1e-9;
  const std::string stars = result.stars.value_or("");
  if (context.starred_null_value) return !stars.empty();
  if (!result.table || !result.ci_level) return std::nullopt;
  const double alpha = 1 - *result.ci_level;
  const auto& legend = result.table->legend;
  if (!stars.empty() && !legend.contains(stars)) return std::nullopt;
  const double max_p = stars.empty() ? 1 : legend.at(stars);
  const auto is_one_sided = context.local_caveats.is_one_sided || context.global_caveats.is_one_sided;
  if (max_p <= alpha + kTolerance) return is_one_sided ? std::nullopt : std::optional(true);
  const bool has_symbol_for_alpha = std::ranges::any_of(legend, [&](const auto& entry) {
    return entry.first.starts_with('*') && entry.second >= alpha - kTolerance && entry.second < max_p;
  });
  const bool is_corrected = context.local_caveats.is_corrected || context.global_caveats.is_corrected ||
                            context.comparison_count > 1;
  return has_symbol_for_alpha && !is_corrected ? std::optional(false) : std::nullopt;
}

void check_stars_against_interval(Statistic& result, const PrintedBounds& bounds,
                                  const CheckContext& context) {
  const bool is_ratio = result.test == Statistic::Test::ratio;
  const bool has_null_value =
      is_ratio || result.test == Statistic::Test::coefficient || context.starred_null_value;
  const auto excludes_null =
      result.stars && has_null_value ? infer_null_exclusion(result, context) : std::nullopt;
  const ClosedInterval widest = bounds.get_widest();
  if (!excludes_null || context.local_caveats.is_resampled ||
      (is_ratio && widest.low < 0 && !context.starred_null_value))
    return;
  const double null_value = context.starred_null_value.value_or(is_ratio ? 1 : 0);
  // A p-value and an interval may come from different methods, which disagree near the bounds.
  const double margin = context.starred_null_value ? 0 : (widest.high - widest.low) / 10;
  const bool is_inside = bounds.low.high + margin < null_value && null_value < bounds.high.low - margin;
  const bool is_outside = null_value < widest.low - margin || null_value > widest.high + margin;
  // An interval that is positive and contains 1 may be that of a ratio.
  if (!*excludes_null && !is_ratio && widest.low > 0 && widest.intersects({1, 1}) &&
      !context.starred_null_value)
    return;
  const bool is_consistent = *excludes_null ? !is_inside : !is_outside;
  if (!is_consistent) result.changes_significance = true;
  record_check(result, is_consistent,
               *excludes_null
                   ? fmt::format("{} means that the interval excludes {}, but it does not.",
                                 result.stars.value_or(""), null_value)
                   : fmt::format("The interval excludes {}, but the stars do not show it.", null_value));
}

// Flags a p-value that no method of computing the interval can explain. It applies only if the result has no
// statistic or standard error that gives the p-value.
void check_p_against_interval(Statistic& result, const PrintedBounds& bounds, const CheckContext& context) {
  constexpr double kMinLargeP = 0.2;
  constexpr double kMaxSmallP = 0.01;
  const bool is_ratio = result.test == Statistic::Test::ratio;
  const double level = result.ci_level.value_or(0);
  if (!result.p || !result.estimate || result.statistic || result.std_error || level < 0.9 || level > 0.95 ||
      (!is_ratio && result.test != Statistic::Test::coefficient))
    return;
  const ClosedInterval widest = bounds.get_widest();
  // A coefficient may be a ratio with another name, and a ratio may be printed as its logarithm.
  if (is_ratio ? widest.low <= 0 : widest.low > 0 && widest.intersects({1, 1})) return;
  const auto to_test_scale = [&](double value) { return is_ratio ? std::log(value) : value; };
  const ClosedInterval estimate = get_rounding_interval(*result.estimate);
  const bool is_positive = estimate.low > (is_ratio ? 1 : 0);
  if (is_ratio && estimate.low <= 0) return;
  // Distances from the null value, in the direction of the estimate.
  const auto measure_distance = [&](ClosedInterval values) {
    return is_positive ? ClosedInterval{to_test_scale(values.low), to_test_scale(values.high)}
                       : ClosedInterval{-to_test_scale(values.high), -to_test_scale(values.low)};
  };
  const double max_effect = std::max(measure_distance(estimate).high, -measure_distance(estimate).low);
  const ClosedInterval near_bound = measure_distance(is_positive ? bounds.low : bounds.high);
  const ClosedInterval p = get_rounding_interval(*result.p, result.p_relation.value_or("="));
  const bool is_adjusted = context.local_caveats.is_corrected || context.global_caveats.is_corrected ||
                           context.local_caveats.is_one_sided || context.global_caveats.is_one_sided;
  // At 95%, these two conditions mean |z| > 2.9 and |z| < 1. In a table, a small p-value may test all levels
  // of a factor.
  const bool is_p_too_large = p.low >= kMinLargeP && 3 * near_bound.low > max_effect && !is_adjusted;
  const bool is_p_too_small = p.high <= kMaxSmallP && -near_bound.high > max_effect && !result.table;
  if ((!is_p_too_large && !is_p_too_small) || context.local_caveats.is_resampled ||
      context.mentions_other_hypothesis || has_other_hypothesis(context.passage))
    return;
  result.changes_significance = true;
  record_check(
      result, false,
      fmt::format("{} is far {} the interval, which contradicts p {} {}.", is_ratio ? 1 : 0,
                  is_p_too_large ? "outside" : "inside", result.p_relation.value_or("="), *result.p));
}

void check_range(Statistic& result) {
  if (result.test != Statistic::Test::median || !result.estimate || !result.range_low || !result.range_high)
    return;
  record_check(result,
               PrintedBounds(*result.range_low, *result.range_high)
                   .get_widest()
                   .intersects(get_rounding_interval(*result.estimate)),
               fmt::format("The median {} lies outside its range, {} to {}.", *result.estimate,
                           *result.range_low, *result.range_high));
}

}  // namespace

void check_intervals(Statistic& result, const CheckContext& context) {
  const auto is_unknown = [&](std::string_view key) { return result.has_unknown_sign(key); };
  if (std::ranges::any_of(std::array{"estimate", "ci_low", "ci_high", "range_low", "range_high"}, is_unknown))
    return;
  check_range(result);
  if (!result.estimate || !result.ci_low || !result.ci_high) return;
  const PrintedBounds bounds(*result.ci_low, *result.ci_high);
  const bool was_inconsistent = result.consistent == false;
  const bool contains_estimate = bounds.get_widest().intersects(get_rounding_interval(*result.estimate));
  check_estimate_in_interval(result, *result.estimate, bounds.get_widest());
  if (!contains_estimate || was_inconsistent) return;
  check_interval_symmetry(result, bounds, context);
  check_stars_against_interval(result, bounds, context);
  check_p_against_interval(result, bounds, context);
}

bool has_asymmetric_interval(const Statistic& result) {
  if (!result.estimate || !result.ci_low || !result.ci_high || !result.unknown_signs.empty() ||
      (result.test != Statistic::Test::coefficient && result.test != Statistic::Test::ratio))
    return false;
  const PrintedBounds bounds(*result.ci_low, *result.ci_high);
  const ClosedInterval estimate = get_rounding_interval(*result.estimate);
  const auto is_asymmetric = [&](auto scale) {
    return scale(bounds.high.low) - scale(estimate.high) >
               kMaxAsymmetry * (scale(estimate.high) - scale(bounds.low.low)) ||
           scale(estimate.low) - scale(bounds.low.high) >
               kMaxAsymmetry * (scale(bounds.high.high) - scale(estimate.low));
  };
  if (!bounds.get_widest().intersects(estimate) || !is_asymmetric([](double value) { return value; }))
    return false;
  if (bounds.low.low <= 0 || estimate.low <= 0) return result.test == Statistic::Test::coefficient;
  return is_asymmetric([](double value) { return std::log(value); });
}

}  // namespace referee::paper
