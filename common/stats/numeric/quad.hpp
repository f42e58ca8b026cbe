// Floating-point numbers with 113 significant bits.
#pragma once

#include <limits>
#include <span>
#include <vector>

namespace referee::stats {

#ifdef __x86_64__
using Quad = __float128;
#else
using Quad = long double;
#endif
using Quads = std::vector<Quad>;

inline constexpr double kQuadRoundingError = 1e-32;
inline constexpr double kDoubleRoundingError = std::numeric_limits<double>::epsilon();

struct QuadColumn {
  Quads values;
  double relative_error = kQuadRoundingError;  // kDoubleRoundingError if any value is only a rounded double
};

Quad compute_quad_sqrt(Quad value);
Quad compute_quad_power(Quad base, long exponent);

// Converts `values`. If `is_parsed_from_text`, each becomes the decimal number from which it was parsed.
// `is_exact` says that they are inputs, and not rounded results of a computation.
QuadColumn widen_values(std::span<const double> values, bool is_parsed_from_text, bool is_exact);

}  // namespace referee::stats
