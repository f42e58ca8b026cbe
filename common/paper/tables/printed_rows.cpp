#include "paper/tables/printed_rows.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "paper/tables/table_phrases.hpp"

namespace referee::paper {
namespace {

std::vector<TextSpan> trim_lines(const Paper& paper, std::span<const TextSpan> lines) {
  std::vector<TextSpan> trimmed;
  for (const TextSpan line : lines) {
    if (const std::string_view text = trim(paper[line]); !text.empty())
      trimmed.push_back(paper.get_span(text));
  }
  return trimmed;
}

// Returns the sorted indexes of the columns in which a cell of `layout` starts with text.
std::vector<std::size_t> list_used_columns(const Paper& paper, const TableLayout& layout,
                                           std::vector<TextSpan>& all_lines) {
  std::vector<std::size_t> columns;
  for (const LayoutRow& row : layout.rows) {
    for (const LayoutCell& cell : row.cells) {
      const auto lines = trim_lines(paper, cell.lines);
      if (!lines.empty()) columns.push_back(cell.column);
      all_lines.append_range(lines);
    }
  }
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
  return columns;
}

bool is_symbol_cell(const PrintedCell& cell) {
  return !cell.is_empty() && cell.text.size() < 10 &&
         cell.text.find_first_not_of("*†‡+.^ ") == std::string::npos;
}

bool is_connector_cell(const PrintedCell& cell) {
  return std::ranges::contains(std::array{"±", "+/-", "to", "–", "-", ","}, cell.text);
}

// Returns whether `right` has the end of an interval that starts in `left`, as opposed to on the next line.
bool completes_cell(const PrintedCell& left, const PrintedCell& right) {
  return left.parsed.is_incomplete && (left.text.find_first_of("([") == std::string::npos ||
                                       right.text.find_first_of(")]") < right.text.find_first_of("(["));
}

// Returns whether the cells of `column` are parts of the cells to their left.
bool is_fragment_column(const PrintedTable& table, std::size_t column) {
  std::size_t fragment_count = 0;
  std::size_t other_count = 0;
  bool has_own_heading = false;
  bool has_brackets = false;
  for (const PrintedRow& row : table.rows) {
    const PrintedCell& cell = row.cells[column];
    const PrintedCell& left = row.cells[column - 1];
    if (cell.is_empty()) continue;
    const bool has_right_number = column + 1 < table.column_count && row.cells[column + 1].is_numeric();
    const bool is_bracket = cell.is_bracketed() && !left.is_bracketed() && !is_column_number_text(left.text);
    if (left.is_numeric() && (is_bracket || completes_cell(left, cell) || is_symbol_cell(cell) ||
                              cell.text.starts_with("±") || (is_connector_cell(cell) && has_right_number))) {
      ++fragment_count;
      has_brackets = has_brackets || is_bracket;
    } else if (cell.is_numeric()) {
      ++other_count;
    } else if (fragment_count == 0 && cell.is_text() && cell.column_count == 1) {
      has_own_heading = !cell.text.starts_with('(') && !cell.text.starts_with('[') && !left.is_empty();
    }
  }
  return fragment_count > 4 * other_count && !(has_brackets && has_own_heading);
}

void merge_into_left_column(const Paper& paper, PrintedTable& table, std::size_t column) {
  for (PrintedRow& row : table.rows) {
    for (std::size_t left = 0; left < column; ++left) {
      if (left + row.cells[left].column_count > column) --row.cells[left].column_count;
    }
    PrintedCell& target = row.cells[column - 1];
    const std::size_t line_count = target.lines.size();
    append_cell(paper, table.comma_role, target, row.cells[column]);
    // The two parts were side by side.
    for (CellNumber& number : target.parsed.numbers)
      number.line -= number.line >= line_count ? line_count : 0;
    target.column_count = std::max(target.column_count, row.cells[column].column_count);
    row.cells.erase(row.cells.begin() + static_cast<std::ptrdiff_t>(column));
  }
  --table.column_count;
}

// Returns whether the heading of the first column names a parameter that the rows vary.
bool has_parameter_heading(const PrintedTable& table) {
  static const auto parameter = Regex::compile_jit(
      R"((?i)^(?:percentiles?|quantiles?|tau|threshold|cut-?off|bandwidth|dose|horizon|[ταλρδθ])(?:$| \())");
  return std::ranges::any_of(table.rows | std::views::take(4), [](const PrintedRow& row) {
    return static_cast<bool>(parameter.match(row.cells[0].text));
  });
}

// Returns the number of leading columns that contain no results.
std::size_t count_label_columns(const PrintedTable& table) {
  const auto has_result = [](const PrintedRow& row) {
    return std::ranges::any_of(row.cells | std::views::drop(1), &PrintedCell::is_numeric);
  };
  for (std::size_t column = 0; column < table.column_count; ++column) {
    std::size_t text_count = 0;
    std::size_t number_count = 0;
    std::size_t measurement_count = 0;
    for (const PrintedRow& row : table.rows) {
      const PrintedCell& cell = row.cells[column];
      if (cell.is_empty() || cell.is_bracketed() || row.is_marked_heading ||
          (table.column_count > 1 && !has_result(row)))
        continue;
      const bool is_number = cell.is_numeric() && !is_year_text(cell.text) &&
                             (column > 1 || cell.parsed.word_count == 0 || cell.text.contains('.'));
      ++(is_number ? number_count : text_count);
      const bool is_measurement = is_number && cell.parsed.word_count == 0 &&
                                  cell.parsed.numbers[0].value.contains('.') &&
                                  cell.parsed.numbers.back().link != NumberLink::range;
      measurement_count += is_measurement ? 1 : 0;
    }
    if (column == 0 && table.column_count > 1 && has_parameter_heading(table)) continue;
    // The first column has results only if nearly all of its cells are decimals.
    if (column == 0 ? measurement_count > 4 * (text_count + number_count - measurement_count)
                    : 8 * measurement_count > text_count || 2 * number_count > text_count)
      return column;
  }
  return std::min(table.column_count, 1UZ);
}

}  // namespace

bool PrintedCell::is_text() const {
  return !is_numeric() && parsed.word_count > 0 &&
         !std::ranges::contains(
             std::array{"na", "n/a", "nan", "ns", "n.s.", "n.a.", "ref", "ref.", "reference"},
             to_lower(text));
}

bool PrintedCell::is_bracketed() const { return is_numeric() && !parsed.numbers[0].bracket.empty(); }

std::string join_spans(const Paper& paper, std::span<const TextSpan> spans) {
  std::string text;
  std::size_t previous_end = 0;
  for (const TextSpan span : spans) {
    text.append(span.start == previous_end ? "" : " ").append(paper[span]);
    previous_end = span.end;
  }
  return collapse_whitespace(text);
}

std::string join_cell_texts(std::span<const PrintedCell> cells) {
  std::string text;
  for (const PrintedCell& cell : cells) {
    if (!cell.is_empty()) text.append(text.empty() ? "" : " ").append(cell.text);
  }
  return text;
}

void append_cell(const Paper& paper, CommaRole comma_role, PrintedCell& target, const PrintedCell& source) {
  if (source.is_empty()) return;
  const ParsedCell previous = std::move(target.parsed);
  target.lines.append_range(source.lines);
  target.text.append(target.text.empty() ? "" : " ").append(source.text);
  target.parsed = parse_cell(paper.text, target.lines, comma_role);
  // Words on another line must not turn a number into text.
  if (!target.is_numeric()) {
    target.parsed.numbers = previous.numbers;
    target.parsed.numbers.append_range(source.parsed.numbers);
  }
  for (auto [number, previous_number] : std::views::zip(target.parsed.numbers, previous.numbers)) {
    number.name = previous_number.name;
    number.line = previous_number.line;
  }
}

PrintedTable parse_layout(const Paper& paper, const TableLayout& layout) {
  std::vector<TextSpan> all_lines;
  const std::vector<std::size_t> columns = list_used_columns(paper, layout, all_lines);
  PrintedTable table{.column_count = columns.size(), .comma_role = infer_comma_role(paper.text, all_lines)};
  const auto find_column = [&](std::size_t column) {
    return static_cast<std::size_t>(std::ranges::lower_bound(columns, column) - columns.begin());
  };
  for (const LayoutRow& layout_row : layout.rows) {
    PrintedRow row{std::vector<PrintedCell>(columns.size()), layout_row.is_heading, layout_row.indent};
    for (const LayoutCell& layout_cell : layout_row.cells) {
      const PrintedCell part{.lines = trim_lines(paper, layout_cell.lines),
                             .text = join_spans(paper, layout_cell.lines)};
      if (part.is_empty()) continue;
      const std::size_t column = find_column(layout_cell.column);
      append_cell(paper, table.comma_role, row.cells[column], part);
      row.cells[column].column_count =
          std::max(find_column(layout_cell.column + layout_cell.column_count) - column, 1UZ);
    }
    if (!std::ranges::all_of(row.cells, &PrintedCell::is_empty)) table.rows.push_back(std::move(row));
  }
  for (std::size_t column = 2; column < table.column_count;) {
    if (is_fragment_column(table, column)) {
      merge_into_left_column(paper, table, column);
    } else {
      ++column;
    }
  }
  table.label_column_count = count_label_columns(table);
  return table;
}

}  // namespace referee::paper
