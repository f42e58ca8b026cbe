// The binomial family with the logit link.
#include <algorithm>

#include "stats/estimators/glm_family.hpp"

namespace referee::stats {
namespace {

RowDerivatives compute_logit_derivatives(double outcome, double predictor) {
  const double odds = std::exp(-std::min(std::abs(predictor), 600.0));
  const double larger_probability = 1 / (1 + odds);
  const double smaller_probability = odds * larger_probability;
  const double information = smaller_probability * larger_probability;
  return {predictor > 0 ? outcome - 1 + smaller_probability : outcome - smaller_probability, information,
          information};
}

double compute_logit_log_likelihood(double outcome, double predictor) {
  return std::min(predictor, 0.0) - std::log1p(std::exp(-std::abs(predictor))) - ((1 - outcome) * predictor);
}

}  // namespace

Estimator make_logit_estimator() {
  return make_glm_estimator("logit", {.compute_derivatives = compute_logit_derivatives,
                                      .compute_log_likelihood = compute_logit_log_likelihood,
                                      .compute_start = compute_smoothed_log_odds,
                                      .max_outcome = 1,
                                      .has_canonical_link = true});
}

}  // namespace referee::stats
