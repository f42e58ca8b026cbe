#include "paper/document/number_text.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {

bool has_decimal_comma(std::string_view printed) {
  static const auto thousands = Regex::compile_jit(R"(^\D*[1-9]\d{0,2}(?:,\d{3})+(?![\d,]))");
  return printed.contains(",") && !thousands.match(printed);
}

std::string normalize_number(std::string_view printed, CommaRole comma_role) {
  std::string normalized = to_lower(printed);
  if (normalized.find_first_not_of("-.0123456789") == std::string::npos && !normalized.contains("10-"))
    return normalized;
  normalized = replace_all(replace_all(normalized, "–", "-"), " ", "");
  std::erase_if(normalized, [](char c) { return c == '+' || c == '^'; });
  for (const auto* times : {"×10", "x10", "*10", "·10"}) normalized = replace_all(normalized, times, "e");
  if (normalized.starts_with("10-")) normalized.replace(0, 2, "1e");
  const bool has_single_comma = std::ranges::count(normalized, ',') == 1 && !normalized.contains(".");
  return replace_all(
      normalized, ",",
      has_decimal_comma(normalized) || (has_single_comma && comma_role == CommaRole::decimals) ? "." : "");
}

bool ClosedInterval::intersects(const ClosedInterval& other) const {
  constexpr double kRelativeTolerance = 1e-9;
  return low - (kRelativeTolerance * std::abs(low)) <= other.high &&
         other.low <= high + (kRelativeTolerance * std::abs(high));
}

ClosedInterval ClosedInterval::to_absolute() const {
  return {std::max({low, -high, 0.0}), std::max(-low, high)};
}

double parse_normalized_number(const std::string& normalized) {
  return std::clamp(std::strtod(normalized.c_str(), nullptr), -1e300, 1e300);
}

ClosedInterval get_rounding_interval(const std::string& normalized, std::string_view relation) {
  const double value = parse_normalized_number(normalized);
  if (relation.starts_with('<')) return {-1e300, value};
  if (relation.starts_with('>')) return {value, 1e300};
  const std::size_t exponent_offset = std::min(normalized.find('e'), normalized.size());
  const std::size_t decimal_count = exponent_offset - 1 - std::min(normalized.find('.'), exponent_offset - 1);
  const double exponent = exponent_offset < normalized.size()
                              ? parse_normalized_number(normalized.substr(exponent_offset + 1))
                              : 0;
  const double half_unit = std::pow(10, std::min(exponent - static_cast<double>(decimal_count), 300.0)) / 2;
  return {value - half_unit, value + half_unit};
}

}  // namespace referee::paper
