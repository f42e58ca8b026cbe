// From a Gram matrix G, the upper triangular T for which T'GT is the identity: Cholesky's factor, inverted.
#pragma once

#include "stats/numeric/kernels.hpp"

namespace referee::stats {

// A pivot below this fraction of its diagonal entry cannot be told from the Gram matrix's rounding error.
inline constexpr double kGramResolution = 1e-8;

struct Whitening {
  // Column j is dropped if projecting out the earlier columns leaves a norm of at most `min_norms[j]`. The
  // columns from `min_norms.size()` to `width` are not transformed.
  Whitening(const Matrix& gram, std::span<const double> min_norms, std::size_t width);

  enum class PivotStatus : std::uint8_t { retained, unresolved, dropped };

  // A column that is not retained is orthogonalised against the earlier retained ones, but not normalised.
  Matrix transform;
  std::vector<PivotStatus> pivot_statuses;
  // The sum of the variance inflation factors, which is about the squared condition number.
  double inflation = 0;
};

}  // namespace referee::stats
