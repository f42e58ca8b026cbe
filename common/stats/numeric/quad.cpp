#include "stats/numeric/quad.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/base/text.hpp"

namespace referee::stats {
namespace {

// The shortest digits that round to a double are those that were parsed, if there were at most 15.
void append_decimal(QuadColumn& column, double value) {
  std::array<char, 32> buffer{};
  const std::string_view text(
      buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific).ptr);
  const std::string_view digits = text.substr(0, text.find('e'));
  const long digit_count = std::ranges::count_if(digits, is_digit);
  if (digit_count > std::numeric_limits<double>::digits10) column.relative_error = kDoubleRoundingError;
  const Quad significand = std::stoll(replace_all(digits, ".", ""));
  const long exponent = std::strtol(&buffer.at(digits.size() + 1), nullptr, 10) - digit_count + 1;
  column.values.push_back(exponent < 0 ? significand / compute_quad_power(10, -exponent)
                                       : significand * compute_quad_power(10, exponent));
}

}  // namespace

Quad compute_quad_sqrt(Quad value) {
  const Quad guess = std::sqrt(static_cast<long double>(value));
  return guess == 0 ? 0 : (guess + (value / guess)) / 2;
}

Quad compute_quad_power(Quad base, long exponent) {
  if (exponent <= 0) return exponent == 0 ? 1 : 1 / compute_quad_power(base, -exponent);
  return compute_quad_power(base * base, exponent / 2) * (exponent % 2 == 0 ? 1 : base);
}

QuadColumn widen_values(std::span<const double> values, bool is_parsed_from_text, bool is_exact) {
  QuadColumn column;
  column.values.reserve(values.size());
  for (const double value : values) {
    if (is_parsed_from_text)
      append_decimal(column, value);
    else
      column.values.push_back(value);
    if (!is_exact && value != std::trunc(value)) column.relative_error = kDoubleRoundingError;
  }
  return column;
}

}  // namespace referee::stats
