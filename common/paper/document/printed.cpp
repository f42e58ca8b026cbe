#include "paper/document/printed.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::paper {
namespace {

constexpr long double kInfinity = std::numeric_limits<long double>::infinity();

bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

PrintedNumber::Relation consume_relation(std::string_view& text) {
  using enum PrintedNumber::Relation;
  if (consume_prefix(text, "<=") || consume_prefix(text, "≤")) return at_most;
  if (consume_prefix(text, ">=") || consume_prefix(text, "≥")) return at_least;
  if (consume_prefix(text, "<")) return below;
  if (consume_prefix(text, ">")) return above;
  consume_prefix(text, "=");
  return equal;
}

bool is_grouped_in_threes(std::string_view integer_part) {
  if (integer_part.starts_with('-')) integer_part.remove_prefix(1);
  const auto groups = split(integer_part, ',');
  return !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(), [](auto group) { return group.size() == 3; });
}

std::string normalize_commas(std::string_view number, std::string_view original, bool is_count) {
  const auto comma_count = std::ranges::count(number, ',');
  const auto integer_part = number.substr(0, number.find_first_of(".e"));
  if (comma_count == 0 || !is_grouped_in_threes(integer_part)) return replace_all(number, ",", ".");
  if (comma_count == 1 && integer_part.size() == number.size() && !is_count) {
    throw make_input_error(
        "claims.ambiguous_number",
        fmt::format("the comma in `{}` could mark thousands or decimals", original),
        fmt::format("write {} or {}", replace_all(number, ",", ""), replace_all(number, ",", ".")));
  }
  return replace_all(integer_part, ",", "") + std::string(number.substr(integer_part.size()));
}

}  // namespace

PrintedNumber parse_printed_number(std::string_view text, bool is_count) {
  std::string normalized = to_lower(replace_all(collapse_whitespace(text), " ", ""));
  for (const std::string_view dash : {"−", "–"}) normalized = replace_all(normalized, dash, "-");
  std::string_view remaining = normalized;
  if ((remaining.starts_with('(') && remaining.ends_with(')')) ||
      (remaining.starts_with('[') && remaining.ends_with(']'))) {
    remaining = remaining.substr(1, remaining.size() - 2);
  }
  PrintedNumber printed{.relation = consume_relation(remaining)};
  consume_prefix(remaining, "+");
  const std::string number = normalize_commas(remaining, text, is_count);

  const char* end = number.data() + number.size();
  const auto parsed = std::from_chars(number.data(), end, printed.value);
  if (parsed.ec != std::errc{} || parsed.ptr != end || !std::isfinite(static_cast<double>(printed.value))) {
    throw make_input_error("claims.bad_number", fmt::format("`{}` is not a number or a bound", text),
                           "write it like -2.28 or \"< .05\", without stars or units");
  }
  const auto exponent_offset = std::min(number.find('e'), number.size());
  const auto point_offset = std::min(number.find('.'), exponent_offset - 1);
  const long exponent =
      exponent_offset < number.size() ? std::strtol(&number[exponent_offset + 1], nullptr, 10) : 0;
  printed.last_digit = static_cast<int>(std::clamp(exponent, -4000L, 300L) -
                                        static_cast<long>(exponent_offset - point_offset - 1));
  return printed;
}

PrintedNumber::Range PrintedNumber::get_range(Rounding rounding) const {
  if (relation == Relation::below || relation == Relation::at_most) return {.low = -kInfinity, .high = value};
  if (relation != Relation::equal) return {.low = value, .high = kInfinity};
  const long double unit = std::pow(10.0L, last_digit);
  if (rounding == Rounding::nearest) return {.low = value - (unit / 2), .high = value + (unit / 2)};
  return {.low = value > 0 ? value : value - unit, .high = value < 0 ? value : value + unit};
}

Agreement PrintedNumber::compare(double nearest, double uncertainty, Rounding rounding,
                                 std::optional<double> residue) const {
  const long double computed = static_cast<long double>(nearest) + residue.value_or(0);
  const long double precision =
      residue ? 4 * std::numeric_limits<long double>::epsilon() : std::numeric_limits<double>::epsilon();
  const auto [low, high] = get_range(rounding);
  const long double error_bound = uncertainty + (std::abs(computed) * precision);
  if (computed + error_bound < low || computed - error_bound > high) return Agreement::mismatch;
  if (computed - error_bound > low && computed + error_bound < high) return Agreement::match;

  // The value is on a boundary of the range. That counts as exact only if `error_bound` is far below one unit
  // of the last digit.
  if (error_bound > std::pow(10.0L, last_digit) * 1e-4L) return Agreement::unresolved;
  if (relation == Relation::below || relation == Relation::above) return Agreement::unresolved;
  const bool is_next_value = relation == Relation::equal && rounding == Rounding::truncate &&
                             std::abs(computed - value) > 2 * error_bound;
  return is_next_value ? Agreement::unresolved : Agreement::match;
}

std::string format_with_extra_digits(double value, const PrintedNumber& printed) {
  const int decimals = std::max(2 - printed.last_digit, 0);
  const double magnitude = std::abs(value);
  if (magnitude != 0 && (magnitude < 1e-4 || magnitude >= 1e15)) {
    const int digits = printed.relation == PrintedNumber::Relation::equal
                           ? static_cast<int>(std::log10(magnitude)) + decimals
                           : 0;
    return fmt::format("{:.{}e}", value, std::clamp(digits, 2, 16));
  }
  return fmt::format("{:.{}f}", value, std::min(decimals, 20));
}

}  // namespace referee::paper
