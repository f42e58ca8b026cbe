#pragma once

#include <span>

#include "data/numbers.hpp"

namespace referee::stats {

struct Moments {
  // Empty `weights` mean that every weight is 1.
  explicit Moments(std::span<const double> values, std::span<const double> weights = {});

  [[nodiscard]] double get_variance() const { return sum_of_squares / (count - 1); }
  // Returns the moments without one observation of `value`, whose weight is 1.
  [[nodiscard]] Moments remove_value(double value) const;

  double count = 0;  // the sum of the weights
  double mean = 0;
  double sum_of_squares = 0;  // about the mean
  double error_bound = 0;     // a bound on the rounding error in the mean and in the standard deviation
};

// Interpolates as R's default, type 7, does.
double compute_quantile(data::Numbers values, double probability);
// Ranks start at 1, and tied values get their mean rank.
data::Numbers compute_ranks(std::span<const double> values);

}  // namespace referee::stats
