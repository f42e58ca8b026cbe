#pragma once

#include <optional>

namespace referee::stats {

// A computed number with a bound on its rounding error.
struct Approximation {
  double value = 0;
  double error_bound = 0;
  std::optional<double> residue;  // the exact result minus `value`, if that is known in higher precision
};

inline Approximation make_precise_approximation(long double value, double error_bound) {
  const auto nearest = static_cast<double>(value);
  return {nearest, error_bound, static_cast<double>(value - nearest)};
}

inline std::optional<double> get_value(const std::optional<Approximation>& number) {
  return number.transform([](const Approximation& present) { return present.value; });
}

}  // namespace referee::stats
