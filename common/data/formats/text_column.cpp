#include "data/formats/text_column.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "data/parsing/encoding.hpp"

namespace referee::data {
namespace {

struct NumberFormat {
  char decimal_separator;
  char thousands_separator;
};

// Returns `integer_part` without `separator`, or `nullopt` if the separators do not delimit groups of three
// digits.
std::optional<std::string> remove_thousands_separators(std::string_view integer_part, char separator) {
  const auto groups = split(integer_part, separator);
  if (groups.size() == 1) return std::string(integer_part);
  const auto leading_digit_count = std::ranges::count_if(groups[0], is_digit);
  const bool is_first_group_valid =
      leading_digit_count >= 1 && leading_digit_count <= 3 &&
      groups[0][groups[0].size() - static_cast<std::size_t>(leading_digit_count)] != '0';
  if (!is_first_group_valid ||
      std::any_of(groups.begin() + 1, groups.end(), [](auto group) { return group.size() != 3; }))
    return std::nullopt;
  return replace_all(integer_part, {&separator, 1}, "");
}

std::optional<double> parse_formatted_number(std::string_view cell, NumberFormat format) {
  const auto separator_index = std::min(cell.find(format.decimal_separator), cell.size());
  const auto integer_part =
      remove_thousands_separators(cell.substr(0, separator_index), format.thousands_separator);
  if (!integer_part || (format.decimal_separator != '.' && integer_part->contains("."))) return std::nullopt;
  return parse_plain_number(separator_index == cell.size()
                                ? *integer_part
                                : fmt::format("{}.{}", *integer_part, cell.substr(separator_index + 1)));
}

// Returns the value of each of `texts`, or `nullopt` if one is neither missing nor a number in `format`.
std::optional<std::vector<double>> parse_all_numbers(const std::vector<std::string>& texts,
                                                     NumberFormat format) {
  std::vector<double> numbers;
  numbers.reserve(texts.size());
  for (const auto& text : texts) {
    const auto number = parse_formatted_number(text, format);
    if (!number && !is_missing_value_text(text)) return std::nullopt;
    numbers.push_back(number.value_or(kMissing));
  }
  return numbers;
}

std::optional<std::vector<double>> parse_all_logicals(const std::vector<std::string>& texts) {
  std::vector<double> logicals;
  for (const auto& text : texts) {
    const std::string word = to_lower(text);
    if (word != "true" && word != "false" && !is_missing_value_text(text)) return std::nullopt;
    logicals.push_back(is_missing_value_text(text) ? kMissing : static_cast<double>(word == "true"));
  }
  return logicals;
}

// Returns whether `text` is a number with decoration, such as a currency symbol, a percent sign or
// parentheses.
bool is_decorated_number(std::string_view text) {
  std::string stripped(text);
  for (const std::string_view symbol : {"$", "€", "£", "¥", "%", "(", ")", ",", ".", "'", "’", " ", "*"})
    stripped = replace_all(stripped, symbol, "");
  if (stripped.ends_with('-')) stripped.pop_back();
  const bool is_date = std::ranges::count(text, '.') == 2 && text.size() >= 8 && text.size() <= 10 &&
                       text[text.size() - 4] != '.';
  return !is_date && parse_plain_number(stripped);
}

// Returns a column with `values_by_code[code]` for the code of each row.
Column decode_column(const TextColumn& text_column, Column::Kind kind,
                     const std::vector<double>& values_by_code, std::vector<std::string> levels = {}) {
  Numbers values(text_column.codes.size());
  std::ranges::transform(text_column.codes, values.begin(),
                         [&](double code) { return values_by_code[static_cast<std::size_t>(code)]; });
  return make_column(kind, std::move(values), std::move(levels));
}

// Returns an error that locates the first row whose dictionary code is `code`.
Error make_cell_error(const TextColumn& text_column, std::size_t code, std::string error_code,
                      std::string_view problem, std::string next_action) {
  const auto row = static_cast<std::size_t>(std::ranges::find(text_column.codes, static_cast<double>(code)) -
                                            text_column.codes.begin());
  return make_input_error(
      std::move(error_code),
      fmt::format("{} has `{}` in the column `{}`, {}", text_column.table->describe_row(row),
                  truncate_utf8(text_column.dictionary.strings[code], 40), text_column.name, problem),
      std::move(next_action));
}

// Returns an error if a cell is not UTF-8, or if at least half of the non-missing cells look numeric.
std::optional<Error> find_categorical_error(const TextColumn& text_column,
                                            const std::vector<std::string>& texts) {
  std::vector<bool> is_numeric(texts.size());
  std::vector<int> votes(texts.size());
  for (std::size_t code = 0; code < texts.size(); ++code) {
    if (!is_utf8(text_column.dictionary.strings[code]))
      return make_cell_error(text_column, code, "data.not_text", "which is not UTF-8",
                             std::string(kEncodingAdvice));
    is_numeric[code] = is_decorated_number(texts[code]);
    if (!is_missing_value_text(texts[code])) votes[code] = is_numeric[code] ? 1 : -1;
  }
  std::ptrdiff_t vote_sum = 0;
  for (const double code : text_column.codes) vote_sum += votes[static_cast<std::size_t>(code)];
  if (vote_sum < 0) return std::nullopt;
  // Report a non-numeric cell if there is one, otherwise the first decorated number.
  for (const bool searches_numeric_cells : {false, true}) {
    for (std::size_t code = 0; code < texts.size(); ++code) {
      if (is_numeric[code] != searches_numeric_cells || is_missing_value_text(texts[code]) ||
          parse_plain_number(texts[code]))
        continue;
      return make_cell_error(
          text_column, code, "data.stray_text", "which otherwise contains numbers",
          fmt::format("write it as a plain number, or NA if it is missing; or use factor({}) for categories",
                      text_column.name));
    }
  }
  return std::nullopt;
}

Column make_factor(const TextColumn& text_column) {
  std::vector<std::size_t> order(text_column.dictionary.strings.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](std::size_t code) -> const std::string& {
    return text_column.dictionary.strings[code];
  });
  std::vector<double> values_by_code(order.size(), kMissing);
  std::vector<std::string> levels;
  for (const std::size_t code : order) {
    if (text_column.dictionary.strings[code].empty() ||
        (text_column.dictionary.strings[code] == "NA" && !text_column.is_declared_text))
      continue;
    values_by_code[code] = static_cast<double>(levels.size());
    levels.push_back(to_utf8(text_column.dictionary.strings[code]));
  }
  Column column = decode_column(text_column, Column::Kind::factor, values_by_code, std::move(levels));
  if (const auto blank = std::ranges::find(text_column.dictionary.strings, "");
      blank != text_column.dictionary.strings.end()) {
    const auto blank_code = static_cast<double>(blank - text_column.dictionary.strings.begin());
    Indexes blank_rows;
    for (const auto [row, code] : std::views::enumerate(text_column.codes)) {
      if (code == blank_code) blank_rows.push_back(static_cast<std::uint32_t>(row));
    }
    column.blank_rows = std::make_shared<const Indexes>(std::move(blank_rows));
  }
  return column;
}

}  // namespace

std::optional<double> parse_plain_number(std::string_view cell) {
  double sign = 1;
  if (cell.starts_with("−")) sign = -1;
  if (sign < 0 || cell.starts_with('+')) {
    take_code_point(cell);
    if (cell.starts_with('-')) return std::nullopt;
  }
  double value = 0;
  const auto parsed = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (parsed.ec != std::errc{} || parsed.ptr != cell.data() + cell.size() || !std::isfinite(value))
    return std::nullopt;
  return sign * value;
}

bool is_missing_value_text(std::string_view cell) {
  constexpr auto kMissingValueTexts = std::to_array<std::string_view>(
      {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "#null!", "\\n", "."});
  return cell.size() <= 6 && std::ranges::contains(kMissingValueTexts, to_lower(cell));
}

void TextColumn::merge_dictionary(std::size_t first_row, std::size_t row_count,
                                  const std::deque<std::string>& block_strings) {
  std::vector<double> merged_codes;
  merged_codes.reserve(block_strings.size());
  for (const auto& text : block_strings) merged_codes.push_back(dictionary.intern_string(text));
  for (double& code : std::span(codes).subspan(first_row, row_count))
    code = merged_codes[static_cast<std::size_t>(code)];
}

Column infer_column(const TextColumn& text_column) {
  if (text_column.is_declared_text) return make_factor(text_column);
  std::vector<std::string> texts;
  texts.reserve(text_column.dictionary.strings.size());
  for (const auto& text : text_column.dictionary.strings) texts.push_back(collapse_whitespace(text));
  if (const auto logicals = parse_all_logicals(texts))
    return decode_column(text_column, Column::Kind::logical, *logicals);

  const auto point_values = parse_all_numbers(texts, {.decimal_separator = '.', .thousands_separator = ','});
  const auto comma_values = parse_all_numbers(texts, {.decimal_separator = ',', .thousands_separator = '.'});
  std::size_t mismatch_index = texts.size();
  if (point_values && comma_values) {
    const auto is_equal_or_missing = [](double a, double b) { return a == b || std::isnan(a); };
    mismatch_index = static_cast<std::size_t>(
        std::ranges::mismatch(*point_values, *comma_values, is_equal_or_missing).in1 - point_values->begin());
  }
  if (mismatch_index < texts.size()) {
    const bool has_point =
        std::ranges::any_of(texts, [](const auto& text) { return text != "." && text.contains("."); });
    if (text_column.prefers_decimal_comma && !has_point && comma_values)
      return decode_column(text_column, Column::Kind::number, *comma_values);
    Column column = make_factor(text_column);
    column.deferred_error = make_cell_error(
        text_column, mismatch_index, "data.ambiguous_number",
        "where the mark could be for thousands or for decimals",
        text_column.is_spreadsheet
            ? "store the column's cells as numbers, not as text"
            : "save the file with commas between fields, decimal points and no thousands marks");
    return column;
  }
  for (const auto& numbers :
       {point_values, comma_values,
        parse_all_numbers(texts, {.decimal_separator = '.', .thousands_separator = ' '}),
        parse_all_numbers(texts, {.decimal_separator = ',', .thousands_separator = ' '})}) {
    if (!numbers) continue;
    Column column = decode_column(text_column, Column::Kind::number, *numbers);
    if (std::ranges::any_of(*numbers, [](double x) { return std::abs(x) >= 0x1p53; }))
      column.exact_categories = std::make_shared<const Column>(make_factor(text_column));
    return column;
  }
  Column column = make_factor(text_column);
  column.deferred_error = find_categorical_error(text_column, texts);
  return column;
}

}  // namespace referee::data
