#include "paper/checks/expected_p.hpp"

#include <algorithm>
#include <cmath>

#include "stats/numeric/distributions.hpp"

namespace referee::paper {
namespace {

using Test = Statistic::Test;
using Family = stats::Distribution::Family;

// Beyond these limits the tail probability is 0, or the distribution is normal, to any printed precision.
constexpr double kMaxStatistic = 1e8;
constexpr double kMaxDf = 1e8;

// Returns the range of p-values for a statistic whose absolute value is in `magnitude`.
ClosedInterval compute_p_range(const stats::Distribution& distribution, ClosedInterval magnitude) {
  const auto compute_p = [&](double value) {
    return std::min(1.0, (distribution.is_signed() ? 2 : 1) *
                             distribution.compute_upper_tail(std::min(value, kMaxStatistic)));
  };
  return {compute_p(magnitude.high), compute_p(magnitude.low)};
}

ExpectedPValue compute_p_for_unknown_df(ClosedInterval magnitude, const CheckContext& context) {
  const stats::Distribution max_df_distribution =
      context.max_df > 0 ? stats::Distribution{Family::t, std::min(context.max_df, kMaxDf)}
                         : stats::Distribution{Family::normal};
  const ClosedInterval p = compute_p_range(max_df_distribution, magnitude);
  return {p, {p.low, compute_p_range({Family::t, std::clamp(context.min_df, 1.0, kMaxDf)}, magnitude).high}};
}

}  // namespace

std::optional<ClosedInterval> compute_ratio_range(const Statistic& result) {
  if (!result.estimate || !result.std_error || result.test > Test::coefficient) return std::nullopt;
  const ClosedInterval estimate = get_rounding_interval(*result.estimate).to_absolute();
  const ClosedInterval error = get_rounding_interval(*result.std_error).to_absolute();
  return ClosedInterval{estimate.low / error.high, error.low > 0 ? estimate.high / error.low : 1e300};
}

std::optional<ExpectedPValue> compute_expected_p(const Statistic& result, const CheckContext& context) {
  if (!result.statistic) {
    // A df of 1 beside a coefficient is that of a Wald test.
    const double printed_df =
        result.df && result.df->size() == 1 ? parse_normalized_number(result.df->front()) : 0;
    return compute_ratio_range(result).transform([&](ClosedInterval ratio) {
      if (printed_df <= 1) return compute_p_for_unknown_df(ratio, context);
      ExpectedPValue expected = compute_p_for_unknown_df(ratio, {.min_df = printed_df, .max_df = printed_df});
      expected.widest_p.low = compute_p_range({Family::normal}, ratio).low;
      return expected;
    });
  }
  const std::string relation = result.statistic_relation.value_or("=");
  if (relation != "=" && result.has_unknown_sign("statistic")) return std::nullopt;
  const bool is_negative = result.statistic->starts_with('-');
  ClosedInterval magnitude = get_rounding_interval(*result.statistic, relation).to_absolute();
  if (relation != "=" && relation.starts_with('<') != is_negative)
    magnitude = {0, std::abs(parse_normalized_number(*result.statistic))};
  const bool is_correlation = result.test == Test::r || result.test == Test::rho;
  const double df = std::min(result.df                    ? parse_normalized_number(result.df->back())
                             : is_correlation && result.n ? parse_normalized_number(*result.n) - 2
                                                          : 0,
                             kMaxDf);
  const double first_df = result.df ? std::min(parse_normalized_number(result.df->front()), kMaxDf) : 0;
  if (result.test == Test::z)
    return ExpectedPValue{compute_p_range({Family::normal}, magnitude),
                          compute_p_range({Family::normal}, magnitude)};
  if (df <= 0 || (result.test == Test::f && first_df <= 0)) {
    if (result.test != Test::t && result.test != Test::coefficient) return std::nullopt;
    ExpectedPValue expected = compute_p_for_unknown_df(
        magnitude, result.test == Test::t && !result.table ? CheckContext{.min_df = 1} : context);
    expected.is_determined = result.test != Test::t;
    return expected;
  }
  const auto convert_to_t = [&](double r) { return r >= 1 ? 1e300 : r * std::sqrt(df / (1 - (r * r))); };
  if (is_correlation) magnitude = {convert_to_t(magnitude.low), convert_to_t(magnitude.high)};
  const Family family = result.test == Test::f      ? Family::f
                        : result.test == Test::chi2 ? Family::chi_square
                                                    : Family::t;
  const ClosedInterval p = compute_p_range({family, df, first_df}, magnitude);
  // Software computes a rank correlation's p-value from its exact distribution or from a normal
  // approximation.
  return ExpectedPValue{p, result.test == Test::rho ? ClosedInterval{p.low / 1.5, p.high * 1.5} : p,
                        family == Family::t || first_df == 1};
}

}  // namespace referee::paper
