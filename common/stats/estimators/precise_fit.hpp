// Least squares in 113 bits, from the decimal digits of the data, for a fit that doubles cannot resolve.
#pragma once

#include "stats/design/design.hpp"
#include "stats/numeric/least_squares.hpp"

namespace referee::stats {

struct PreciseFit {
  std::vector<long double> coefficients;
  std::vector<long double> unscaled_variances;
  long double residual_sum_of_squares = 0;
  long double r_squared = 0;
  double relative_error_bound = 0;
};

// Whether fit_precisely() would take at most a few seconds.
bool can_fit_precisely(std::size_t row_count, std::size_t column_count);

// `solver` is the fit of `design` in doubles, which decides the retained columns. Its basis is replaced by
// the precise one.
PreciseFit fit_precisely(const ModelFrame& frame, const ModelSpec& spec, const Design& design,
                         LeastSquares& solver);

}  // namespace referee::stats
