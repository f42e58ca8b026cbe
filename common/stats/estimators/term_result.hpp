#pragma once

#include <functional>
#include <utility>

#include "stats/numeric/approximation.hpp"
#include "stats/numeric/distributions.hpp"

namespace referee::stats {

// The estimate and test of one term, in the model's own units. add_test() supplies `p`.
struct TermResult {
  std::optional<Approximation> estimate;
  std::optional<Approximation> std_error;
  std::optional<Approximation> statistic;
  std::optional<Approximation> p;
  std::optional<Approximation> df;  // of an F test, the numerator's
  std::optional<Approximation> denominator_df;
  double observation_count = 0;
  std::size_t rank = 0;       // of the model
  Distribution distribution;  // of `statistic` under the null hypothesis
  bool has_wald_test = true;  // add_test() then sets `statistic` to `estimate` / `std_error`, if both exist
  // Set if the confidence interval is not Wald's. The argument is the probability beyond each limit.
  std::function<std::pair<double, double>(double)> compute_limits;
};

}  // namespace referee::stats
