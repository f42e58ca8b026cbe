#include "stats/postestimation/hypothesis_test.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace referee::stats {
namespace {

double count_tails(const Distribution& distribution, Tail tail) {
  return distribution.is_signed() && tail == Tail::both ? 2 : 1;
}

}  // namespace

double orient_statistic(double statistic, const Distribution& distribution, Tail tail) {
  if (!distribution.is_signed() || tail == Tail::greater) return statistic;
  return tail == Tail::less ? -statistic : std::abs(statistic);
}

double compute_rejection_threshold(const Distribution& distribution, Tail tail, double significance_level) {
  return distribution.compute_critical_value(significance_level / count_tails(distribution, tail));
}

void add_test(TermResult& result, const TestOptions& options) {
  Distribution& distribution = result.distribution;
  if (distribution.is_signed() && options.family) distribution.family = *options.family;
  if (result.has_wald_test && result.estimate && result.std_error && result.std_error->value > 0) {
    const double ratio = result.estimate->value / result.std_error->value;
    result.statistic = Approximation{
        ratio, (result.estimate->error_bound + (std::abs(ratio) * result.std_error->error_bound)) /
                   result.std_error->value};
  }
  if (!result.statistic) return;
  const auto compute_p = [&](double oriented) {
    return std::min(1.0, count_tails(distribution, options.tail) * distribution.compute_upper_tail(oriented));
  };
  const double oriented = orient_statistic(result.statistic->value, distribution, options.tail);
  const double error_bound = result.statistic->error_bound;
  const double p = compute_p(oriented);
  const double perturbed_p = compute_p(oriented > 0 ? oriented - error_bound : oriented + error_bound);
  result.p =
      Approximation{p, (2 * std::abs(perturbed_p - p)) + (p * 1e-12) + std::numeric_limits<double>::min()};
}

std::optional<std::pair<Approximation, Approximation>> compute_confidence_interval(const TermResult& result,
                                                                                   double level) {
  const bool is_wald = !result.compute_limits;
  if (!result.estimate || (is_wald && (!result.std_error || !result.distribution.is_signed())))
    return std::nullopt;
  const double tail_probability = (1 - level) / 2;
  const double centre = result.estimate->value;
  const Approximation std_error = result.std_error.value_or(Approximation());
  const double radius =
      is_wald ? result.distribution.compute_critical_value(tail_probability) * std_error.value : 0;
  const auto [low, high] =
      is_wald ? std::pair(centre - radius, centre + radius) : result.compute_limits(tail_probability);
  const double relative_error = std_error.value > 0 ? std_error.error_bound / std_error.value : 0;
  const double error_bound = (2 * result.estimate->error_bound) + ((relative_error + 1e-13) * (high - low));
  return std::pair(Approximation{low, error_bound}, Approximation{high, error_bound});
}

}  // namespace referee::stats
