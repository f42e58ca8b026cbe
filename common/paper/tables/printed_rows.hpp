// The printed rows of a table with their parsed cells: the working form between a layout and a grid.
#pragma once

#include "paper/tables/parse_cell.hpp"

namespace referee::paper {

struct PrintedCell {
  std::vector<TextSpan> lines;
  std::string text;
  ParsedCell parsed;
  std::size_t column_count = 1;

  [[nodiscard]] bool is_empty() const { return lines.empty(); }
  [[nodiscard]] bool is_numeric() const { return !parsed.numbers.empty(); }
  // Returns whether the cell has words and no result. A dash or `NA` is neither text nor numeric.
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_bracketed() const;
};

struct PrintedRow {
  std::vector<PrintedCell> cells;  // one for each column
  bool is_marked_heading = false;
  double indent = 0;
};

struct PrintedTable {
  std::vector<PrintedRow> rows;
  std::size_t column_count = 0;
  std::size_t label_column_count = 0;
  CommaRole comma_role = CommaRole::thousands;

  [[nodiscard]] std::span<const PrintedCell> get_label_cells(const PrintedRow& row) const {
    return std::span(row.cells).first(label_column_count);
  }
  [[nodiscard]] std::span<const PrintedCell> get_data_cells(const PrintedRow& row) const {
    return std::span(row.cells).subspan(label_column_count);
  }
};

// Parses the cells of `layout`, omits its empty rows and columns, joins columns that have only a part of a
// cell (such as its stars or its bracketed number), and counts the columns of row labels.
PrintedTable parse_layout(const Paper& paper, const TableLayout& layout);

// Returns the text of `spans` with single spaces between words and between spans.
std::string join_spans(const Paper& paper, std::span<const TextSpan> spans);
// Returns the texts of `cells`, joined with spaces.
std::string join_cell_texts(std::span<const PrintedCell> cells);
// Appends the lines of `source` to `target`, and parses the result.
void append_cell(const Paper& paper, CommaRole comma_role, PrintedCell& target, const PrintedCell& source);

}  // namespace referee::paper
