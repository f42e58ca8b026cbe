#include "stats/numeric/whitening.hpp"

#include <algorithm>
#include <cmath>

namespace referee::stats {

Whitening::Whitening(const Matrix& gram, std::span<const double> min_norms, std::size_t width)
    : transform(width, width) {
  Matrix factor(min_norms.size(), min_norms.size());
  for (std::size_t j = 0; j < min_norms.size(); ++j) {
    double* factor_column = factor[j];
    double* column = transform[j];
    column[j] = 1;
    for (std::size_t i = 0; i < j; ++i) {
      if (pivot_statuses[i] != PivotStatus::retained) continue;
      factor_column[i] = (gram[j][i] - compute_dot(factor[i], factor_column, i)) / factor[i][i];
      add_scaled(column, -factor_column[i], transform[i], i + 1);
    }
    const double pivot = gram[j][j] - compute_dot(factor_column, factor_column, j);
    const double resolution = kGramResolution * gram[j][j];
    pivot_statuses.push_back(std::max(pivot, resolution) <= min_norms[j] * min_norms[j] ? PivotStatus::dropped
                             : pivot < resolution ? PivotStatus::unresolved
                                                  : PivotStatus::retained);
    if (pivot_statuses[j] != PivotStatus::retained) continue;
    factor_column[j] = std::sqrt(pivot);
    for (std::size_t i = 0; i <= j; ++i) {
      column[i] /= factor_column[j];
      inflation += gram[i][i] * column[i] * column[i];
    }
  }
  for (std::size_t j = min_norms.size(); j < width; ++j) transform[j][j] = 1;
}

}  // namespace referee::stats
