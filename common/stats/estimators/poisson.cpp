// The Poisson family with the log link.
#include <algorithm>

#include "stats/estimators/glm_family.hpp"

namespace referee::stats {
namespace {

RowDerivatives compute_poisson_derivatives(double outcome, double predictor) {
  const double mean = std::exp(std::min(predictor, 300.0));
  return {outcome - mean, mean, mean};
}

double compute_poisson_log_likelihood(double outcome, double predictor) {
  return (outcome * predictor) - std::exp(predictor);
}

}  // namespace

Estimator make_poisson_estimator() {
  return make_glm_estimator(
      "poisson", {.compute_derivatives = compute_poisson_derivatives,
                  .compute_log_likelihood = compute_poisson_log_likelihood,
                  .compute_log_constant = [](double outcome) { return -std::lgamma(outcome + 1); },
                  .compute_start = [](double outcome, double /*weight*/) { return std::log(outcome + 0.1); },
                  .max_outcome = std::numeric_limits<double>::infinity(),
                  .has_canonical_link = true});
}

}  // namespace referee::stats
