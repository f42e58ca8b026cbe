// A table as a format's markup describes it, before its text is written to the paper.
#pragma once

#include "paper/document/paper.hpp"

namespace referee::paper {

// One line of normalized text, without tabs, and its source position.
struct SourceLine {
  std::string text;
  std::size_t file_index = 0;
  std::size_t line = 0;
};

struct MarkupCell {
  std::size_t column = 0;
  std::size_t column_count = 1;
  std::size_t row_count = 1;
  bool spans_upward = false;  // `row_count` counts this row and those above it
  bool continues_above =
      false;  // the cell is merged into the one above it, and its own text is not displayed
  std::vector<SourceLine> lines;  // none is blank
};

struct MarkupTable;

// A `title` or `footer` row with a single non-blank cell is a caption or a note, and otherwise a body row.
enum class MarkupRowKind : std::uint8_t { body, heading, title, footer };

struct MarkupRow {
  std::vector<MarkupCell> cells;  // sorted by column
  MarkupRowKind kind = MarkupRowKind::body;
  double indent = 0;                       // in ems
  std::vector<MarkupTable> nested_tables;  // the tables of numbers inside its cells

  // Returns the text of all cells, joined with spaces.
  [[nodiscard]] std::string join_text() const;
  [[nodiscard]] std::size_t count_nonblank_cells() const;
  // Extends the cell before the last one over the last one, whose text is not displayed.
  void merge_last_cell();
};

struct MarkupTable {
  std::string name;
  std::vector<SourceLine> caption;
  std::vector<MarkupRow> rows;
};

// Reduces `rows` to their non-blank cells and rows, with downward spans that overlap no other cell and end at
// the table's edges. Returns the number of columns.
std::size_t resolve_spans(std::vector<MarkupRow>& rows);
// Prepares the rows of a spreadsheet, which has no markup but its cells: removes blank columns on the left,
// and marks the lines of text above the first row with several cells as titles.
void arrange_sheet(MarkupTable& table);

}  // namespace referee::paper
