// A printed number with its precision, and its comparison with a computed value.
#pragma once

#include "core/json/record.hpp"

namespace referee::paper {

enum class Rounding : std::uint8_t { nearest, truncate };
REFEREE_ENUM(Rounding, "nearest", "truncate")

// `unresolved` means that the numerical error of the computed value is too large to decide.
enum class Agreement : std::uint8_t { match, mismatch, unresolved };
REFEREE_ENUM(Agreement, "match", "mismatch", "unresolved")

struct PrintedNumber {
  enum class Relation : std::uint8_t { equal, below, at_most, above, at_least };
  struct Range {
    long double low;
    long double high;
  };

  Relation relation = Relation::equal;
  long double value = 0;
  int last_digit = 0;  // the power of ten of the last printed digit

  // Returns the values that `rounding` maps to this number. For a bound, one end is infinite.
  [[nodiscard]] Range get_range(Rounding rounding) const;
  // Compares this number with the computed value `nearest + residue`, whose absolute error is at most
  // `uncertainty`. `residue` is the low-order part of a value that is known to more than double precision.
  // `uncertainty` never widens the range of a match, except exactly on a rounding boundary, which programs
  // round either way.
  [[nodiscard]] Agreement compare(double nearest, double uncertainty, Rounding rounding,
                                  std::optional<double> residue = {}) const;
};

// Parses forms such as `.14`, `+0.75`, `3.3e-08`, `< .001`, `(0.52)`, `-2,28` and `1,587.04`. `1,234` has a
// thousands separator if `is_count` is true, and otherwise throws claims.ambiguous_number. Throws
// claims.bad_number for any other invalid `text`.
PrintedNumber parse_printed_number(std::string_view text, bool is_count = false);

// Formats `value` with two more decimals than `printed`, so that a reader can check the rounding.
std::string format_with_extra_digits(double value, const PrintedNumber& printed);

}  // namespace referee::paper
