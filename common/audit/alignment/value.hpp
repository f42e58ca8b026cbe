// A number with its rounding, its comparison with another, and the evidence that their agreement gives.
//
// Evidence is measured in digits: an agreement that has probability 10^-k by chance is worth k.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace referee::audit::alignment {

struct Value {
  enum class Bound : std::uint8_t { none, upper, lower };

  double center = 0;
  double radius = 0;  // half a unit of the last printed digit; 0 at full precision
  Bound bound = Bound::none;
};

// Parses a result of `normalize_number`. Returns nullopt if `digits` is not a finite number.
std::optional<Value> parse_value(const std::string& digits, std::string_view relation);

// Returns the evidence of an agreement with `printed`.
double count_digits(const Value& printed);

// An increasing function that a paper may apply to a computed value.
enum class Transformation : std::uint8_t {
  none,
  times_100,
  exp,
  exp_percent,
  times_1000,
  per_100,
  per_1000,
  per_million
};
inline constexpr std::array kTransformations = {Transformation::none,       Transformation::times_100,
                                                Transformation::exp,        Transformation::exp_percent,
                                                Transformation::times_1000, Transformation::per_100,
                                                Transformation::per_1000,   Transformation::per_million};

// Always contains `Transformation::none`.
class TransformationSet {
 public:
  // Adds those that `text`, such as a heading or a note, states.
  void add_stated(std::string_view text);
  void add(Transformation transformation) { bits_ |= get_bit(transformation); }
  void add_all(TransformationSet other) { bits_ |= other.bits_; }
  [[nodiscard]] bool contains(Transformation transformation) const {
    return (bits_ & get_bit(transformation)) != 0;
  }

 private:
  static unsigned get_bit(Transformation transformation) {
    return 1U << static_cast<unsigned>(transformation);
  }

  unsigned bits_ = 1;
};

std::string_view get_transformation_name(Transformation transformation);
Value apply_transformation(Transformation transformation, Value computed);
// Returns the value that `transformation` maps to `printed`, or -infinity if `printed` is below its range.
double invert_transformation(Transformation transformation, double printed);

// `compatible` means that the computed value has too few digits to confirm or refute the printed one.
enum class ValueComparison : std::uint8_t { agrees, negated, compatible, differs };

// Allows for rounding twice, and never returns `negated`.
ValueComparison compare_values(const Value& printed, const Value& computed);

struct ValueMatch {
  ValueComparison comparison = ValueComparison::differs;
  Transformation transformation = Transformation::none;
};

// Returns the best comparison under any of `allowed`, and the first transformation that gives it.
ValueMatch match_values(const Value& printed, const Value& computed, TransformationSet allowed);

// If `printed` differs from the rounded `computed` in exactly one digit, returns how many digits follow that
// one, and otherwise 0. Unlike leading digits, these do not agree merely because two values are close.
double count_trailing_digits(const Value& printed, const Value& computed);

// Returns whether `printed` is `computed` with its further digits removed.
bool is_truncation(const Value& printed, const Value& computed);

// Returns whether `printed` is `computed` times a nonzero power of ten, to at least two digits.
bool is_rescaled(const Value& printed, const Value& computed);

// Returns whether the two differ by so little that they could be the same quantity in a similar analysis.
bool is_near(const Value& printed, const Value& computed);

}  // namespace referee::audit::alignment
