#include "paper/formats/number_format.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::paper {
namespace {

// The part of a format code that applies to positive numbers, negative numbers or zero.
struct FormatSection {
  std::string prefix;
  std::string placeholders;  // such as `#,##0.00` or `0.0E+00`
  std::string suffix;
  int percent_count = 0;
  bool is_general = false;
  bool is_date = false;
  bool is_unsupported = false;

  void append_literal(std::string_view text) {
    (placeholders.empty() && !is_general ? prefix : suffix) += text;
  }
};

std::string_view consume_character(std::string_view& code) {
  const std::string_view start = code;
  if (!code.empty()) take_code_point(code);
  return start.substr(0, start.size() - code.size());
}

// Returns the text before `terminator`, and consumes both.
std::string_view consume_delimited(std::string_view& code, char terminator) {
  const std::string_view text = code.substr(0, code.find(terminator));
  code.remove_prefix(std::min(text.size() + 1, code.size()));
  return text;
}

void parse_format_token(std::string_view& code, FormatSection& section) {
  if (to_lower(code.substr(0, 7)) == "general") {
    section.is_general = true;
    return code.remove_prefix(7);
  }
  const std::string_view token = consume_character(code);
  const char c = token[0];
  const bool is_exponent = (c == 'E' || c == 'e') && (code.starts_with('+') || code.starts_with('-'));
  if (c == '"' || c == '\\') {
    section.append_literal(c == '"' ? consume_delimited(code, '"') : consume_character(code));
  } else if (c == '_' || c == '*') {
    consume_character(code);
  } else if (c == '[') {
    section.is_unsupported |= consume_delimited(code, ']').find_first_of("<>=") == 0;
  } else if (std::string_view("0#?.,").contains(c) || is_exponent) {
    section.is_unsupported |= !section.suffix.empty();
    section.placeholders += is_exponent ? 'E' : c;
    if (is_exponent) consume_character(code);
  } else if (c == '@') {
    section.is_general = true;
  } else {
    section.is_date |= std::string_view("ymdhsYMDHS").contains(c);
    section.percent_count += c == '%' ? 1 : 0;
    section.append_literal(token);
  }
}

std::vector<FormatSection> parse_format_sections(std::string_view code) {
  std::vector<FormatSection> sections(1);
  while (!code.empty()) {
    if (code.starts_with(';')) {
      code.remove_prefix(1);
      sections.emplace_back();
    } else {
      parse_format_token(code, sections.back());
    }
  }
  return sections;
}

// Returns the digits of `magnitude` times 10 to the power `shift`, rounded to an integer as Excel rounds:
// half away from zero, from 15 significant digits. Zero has no digits.
std::string round_to_digits(double magnitude, int shift) {
  const std::string scientific = fmt::format("{:.14e}", magnitude);
  const long digit_count = std::strtol(&scientific[17], nullptr, 10) + 1 + shift;
  if (digit_count < 0 || magnitude == 0) return "";
  std::string digits = '0' + scientific.substr(0, 1) + scientific.substr(2, 14);
  digits.resize(static_cast<std::size_t>(digit_count) + 2, '0');
  const bool rounds_up = digits.back() >= '5';
  digits.pop_back();
  if (rounds_up) {
    const std::size_t index = digits.find_last_not_of('9');
    ++digits[index];
    std::ranges::fill(std::span(digits).subspan(index + 1), '0');
  }
  return digits.erase(0, digits.find_first_not_of('0'));
}

// `placeholders` has no exponent.
std::string format_fixed(double magnitude, std::string_view placeholders, int shift) {
  for (; placeholders.ends_with(','); placeholders.remove_suffix(1)) shift -= 3;
  const std::string_view integer_part = placeholders.substr(0, placeholders.find('.'));
  const std::string_view fraction_part =
      placeholders.substr(std::min(integer_part.size() + 1, placeholders.size()));
  std::string text = round_to_digits(magnitude, shift + static_cast<int>(fraction_part.size()));
  const std::size_t min_size =
      fraction_part.size() + static_cast<std::size_t>(std::ranges::count(integer_part, '0'));
  text.insert(0, min_size - std::min(min_size, text.size()), '0');
  std::string fraction = text.substr(text.size() - fraction_part.size());
  text.resize(text.size() - fraction.size());
  while (fraction.ends_with('0') && fraction_part[fraction.size() - 1] != '0') fraction.pop_back();
  for (std::size_t end = text.size(); integer_part.contains(',') && end > 3; end -= 3)
    text.insert(end - 3, ",");
  if (text.empty() && fraction.empty()) return "0";
  return fraction.empty() ? text : text + '.' + fraction;
}

std::string format_magnitude(double magnitude, const FormatSection& section) {
  if (section.is_general) return fmt::format("{}", magnitude);
  if (section.placeholders.empty()) return "";
  const std::string_view placeholders = section.placeholders;
  const std::size_t exponent_offset = placeholders.find('E');
  if (exponent_offset == std::string_view::npos)
    return format_fixed(magnitude, placeholders, 2 * section.percent_count);
  const std::string_view mantissa_placeholders = placeholders.substr(0, exponent_offset);
  int exponent = magnitude == 0 ? 0 : static_cast<int>(std::floor(std::log10(magnitude)));
  if (format_fixed(magnitude, mantissa_placeholders, -exponent).starts_with("10")) ++exponent;
  return fmt::format("{}E{:+03}", format_fixed(magnitude, mantissa_placeholders, -exponent), exponent);
}

std::string format_serial_date(double serial) {
  using namespace std::chrono;
  const auto total_seconds = std::lround(serial * 86'400);
  const year_month_day date(sys_days(1899y / December / 30) + days(total_seconds / 86'400));
  std::string date_text =
      fmt::format("{}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
  const std::string time_text =
      fmt::format("{:02}:{:02}", total_seconds / 3600 % 24, total_seconds / 60 % 60);
  if (total_seconds % 86'400 == 0) return date_text;
  return serial < 1 ? time_text : date_text + ' ' + time_text;
}

}  // namespace

std::string_view get_builtin_format_code(std::size_t format_id) {
  static const std::map<std::size_t, std::string_view> codes{{1, "0"},
                                                             {2, "0.00"},
                                                             {3, "#,##0"},
                                                             {4, "#,##0.00"},
                                                             {9, "0%"},
                                                             {10, "0.00%"},
                                                             {11, "0.00E+00"},
                                                             {37, "#,##0;(#,##0)"},
                                                             {38, "#,##0;(#,##0)"},
                                                             {39, "#,##0.00;(#,##0.00)"},
                                                             {40, "#,##0.00;(#,##0.00)"},
                                                             {48, "0.0E+00"}};
  if ((format_id >= 14 && format_id <= 22) || (format_id >= 45 && format_id <= 47)) return "yyyy-mm-dd";
  const auto entry = codes.find(format_id);
  return entry == codes.end() ? "" : entry->second;
}

std::string apply_number_format(std::string_view stored_value, std::string_view format_code) {
  constexpr double kMaxSerialDate = 2'958'466;
  double value = 0;
  const char* end = std::to_address(stored_value.end());
  if (const auto result = std::from_chars(std::to_address(stored_value.begin()), end, value);
      result.ec != std::errc() || result.ptr != end || !std::isfinite(value))
    return std::string(stored_value);
  const std::vector<FormatSection> sections = parse_format_sections(format_code);
  if (sections[0].is_date && value >= 0 && value < kMaxSerialDate) return format_serial_date(value);
  if (format_code.empty() || std::ranges::any_of(sections, &FormatSection::is_unsupported) ||
      sections[0].is_date)
    return fmt::format("{}", value);
  const std::size_t preferred_index = value == 0 ? 2 : std::size_t{value < 0};
  const std::size_t index = preferred_index < sections.size() ? preferred_index : 0;
  const FormatSection& section = sections[index];
  const std::string magnitude = format_magnitude(std::abs(value), section);
  // A section such as `[Red]0.00` shows the sign only by its colour.
  const bool needs_minus = value < 0 && magnitude.find_first_of("123456789") != std::string::npos &&
                           (index == 0 || (trim(section.prefix).empty() && !section.suffix.contains('-')));
  const bool is_enclosed = section.prefix.starts_with('(') || section.prefix.starts_with('[');
  return std::string(section.prefix).insert(is_enclosed ? 1 : 0, needs_minus ? "-" : "") + magnitude +
         section.suffix;
}

}  // namespace referee::paper
