// Generalised linear models. A family and link supply one row's likelihood, and get a complete estimator.
#pragma once

#include <cmath>

#include "stats/estimators/estimator.hpp"

namespace referee::stats {

// Of one row's log likelihood with respect to its linear predictor, at weight 1.
struct RowDerivatives {
  double score;
  double observed_information;
  double expected_information;
};

struct GlmFamily {
  RowDerivatives (*compute_derivatives)(double outcome, double predictor);
  // May omit a term that does not depend on `predictor`, which `compute_log_constant` then returns.
  double (*compute_log_likelihood)(double outcome, double predictor);
  double (*compute_log_constant)(double outcome) = nullptr;
  double (*compute_start)(double outcome, double weight);  // returns a predictor near the outcome
  double max_outcome;                                      // 1 for a binomial family
  bool has_canonical_link;
};

// Fixed effects are fitted as dummies.
Estimator make_glm_estimator(std::string_view name, const GlmFamily& family);

// A starting predictor for binomial families, which is finite at outcomes of 0 and 1.
inline double compute_smoothed_log_odds(double outcome, double weight) {
  return std::log(((weight * outcome) + 0.5) / ((weight * (1 - outcome)) + 0.5));
}

}  // namespace referee::stats
