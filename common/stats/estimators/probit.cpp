// The binomial family with the probit link.
#include <algorithm>
#include <numbers>

#include "stats/estimators/glm_family.hpp"

namespace referee::stats {
namespace {

// Beyond this the normal tail underflows.
constexpr double kMaxProbitPredictor = 35;

double compute_normal_cdf(double x) {
  return std::erfc(-std::max(x, -kMaxProbitPredictor) / std::numbers::sqrt2) / 2;
}

RowDerivatives compute_probit_derivatives(double outcome, double predictor) {
  const double x = std::clamp(predictor, -kMaxProbitPredictor, kMaxProbitPredictor);
  const double density = std::exp(-x * x / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  const double tail = compute_normal_cdf(-std::abs(x));
  // The inverse Mills ratios of a success and of a failure.
  const double success = density / (x < 0 ? tail : 1 - tail);
  const double failure = density / (x < 0 ? 1 - tail : tail);
  return {(outcome * success) - ((1 - outcome) * failure),
          (outcome * success * (success + x)) + ((1 - outcome) * failure * (failure - x)), success * failure};
}

double compute_probit_log_likelihood(double outcome, double predictor) {
  return (outcome * std::log(compute_normal_cdf(predictor))) +
         ((1 - outcome) * std::log(compute_normal_cdf(-predictor)));
}

double compute_probit_start(double outcome, double weight) {
  return 0.6 * compute_smoothed_log_odds(outcome, weight);
}

}  // namespace

Estimator make_probit_estimator() {
  return make_glm_estimator("probit", {.compute_derivatives = compute_probit_derivatives,
                                       .compute_log_likelihood = compute_probit_log_likelihood,
                                       .compute_start = compute_probit_start,
                                       .max_outcome = 1,
                                       .has_canonical_link = false});
}

}  // namespace referee::stats
