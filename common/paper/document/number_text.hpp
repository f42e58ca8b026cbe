// Parsing of printed numbers, and the intervals that their rounding implies.
#pragma once

#include "paper/document/printed.hpp"

namespace referee::paper {

// Regular expression fragments. `kSpacePattern` matches at most one line break, so that no match crosses a
// paragraph boundary.
inline const std::string kSpacePattern = R"([ \t]*+\n?+[ \t]*+)";
inline const std::string kUnsignedNumberPattern =
    R"((?:10\^[-–]\d{1,3}|(?>[1-9]\d{0,2}(?:,\d{3})++(?:\.\d++)?|\d*+\.\d++|\d*+,\d++(?![.,]\d)|\d++))"
    R"((?:[eE][-+–]?\d{1,3}+| ?[×x*·] ?10(?:\^ ?[-–+]?| ?[-–]) ?\d{1,3}+)?+)(?![\w\x{FFFD}]|\.\d))";
inline const std::string kNumberPattern = "(?:[-–+] ?)?" + kUnsignedNumberPattern;

// How to interpret a single comma before three digits, as in `1,234`.
enum class CommaRole : std::uint8_t { thousands, decimals };

// Returns `printed` with an ASCII minus sign, a decimal point, no thousands separators, and e notation.
std::string normalize_number(std::string_view printed, CommaRole comma_role = CommaRole::thousands);
// Returns whether `printed` has a comma that cannot be a thousands separator.
bool has_decimal_comma(std::string_view printed);

struct ClosedInterval {
  double low = 0;
  double high = 0;

  // Allows a relative tolerance of 1e-9.
  [[nodiscard]] bool intersects(const ClosedInterval& other) const;
  // Returns the range of the absolute values.
  [[nodiscard]] ClosedInterval to_absolute() const;
};
// Returns the values that round to `normalized`, a result of `normalize_number`. If `relation` starts with
// `<` or `>`, returns the values that satisfy that bound.
ClosedInterval get_rounding_interval(const std::string& normalized, std::string_view relation = "=");
// Returns the value of `normalized`, clamped to ±1e300.
double parse_normalized_number(const std::string& normalized);

}  // namespace referee::paper
