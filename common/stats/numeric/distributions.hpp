#pragma once

#include <cstdint>

namespace referee::stats {

struct Distribution {
  enum class Family : std::uint8_t { none, t, normal, chi_square, f };

  Family family = Family::none;
  double df = 0;            // of F, the denominator's
  double numerator_df = 0;  // of F

  [[nodiscard]] bool is_signed() const { return family == Family::t || family == Family::normal; }
  // Returns the probability of a larger value. It is accurate far into the tail.
  [[nodiscard]] double compute_upper_tail(double value) const;
  // Returns the value whose upper tail is `probability`; infinite with no degrees of freedom.
  [[nodiscard]] double compute_critical_value(double probability) const;
};

}  // namespace referee::stats
