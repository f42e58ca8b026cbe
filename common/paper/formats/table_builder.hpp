// Collects a table while a format reader reads it. The reader appends each cell's text to the paper as it
// appends any other text, with a newline between the cell's lines. The builder takes that text back out, and
// writes the complete table when it ends.
#pragma once

#include <functional>

#include "paper/formats/table_writer.hpp"

namespace referee::paper {

// Whether the markup has a placeholder cell in each row that a cell above spans, as LaTeX has and HTML has
// not.
enum class SpannedCells : std::uint8_t { present, omitted };

class TableBuilder {
 public:
  explicit TableBuilder(Paper& paper) : paper_(paper), writer_(paper) {}

  // Throws paper.too_large if tables are nested too deeply.
  void begin_table(SpannedCells spanned_cells = SpannedCells::present);
  // A nested table becomes lines of the enclosing cell, unless it has rows and columns of numbers.
  void end_table();
  [[nodiscard]] bool is_in_table() const { return !open_tables_.empty(); }

  // These require an open table. `get_table` has the rows that have ended. `get_row` and `get_cell` are the
  // current ones, which start when the previous ones end.
  MarkupTable& get_table() { return open_tables_.back().table; }
  MarkupRow& get_row() { return open_tables_.back().row; }
  MarkupCell& get_cell() { return open_tables_.back().cell; }
  void end_cell();
  // Also ends the current cell, if it has text.
  void end_row();

  // Indents the current row, if nothing has been read in it yet.
  void add_indent(double ems);
  // Calls `read`, and removes and returns the text that it appended. A table inside it is reduced to its
  // text.
  std::vector<SourceLine> capture_text(const std::function<void()>& read);
  [[nodiscard]] bool is_capturing() const { return capture_depth_ > 0; }

 private:
  struct OpenTable {
    MarkupTable table;
    MarkupRow row;
    MarkupCell cell;
    SpannedCells spanned_cells = SpannedCells::present;
    std::size_t text_offset = 0;  // where the text of each cell starts in `Paper::text`
    std::size_t next_column = 0;
    std::vector<std::size_t> span_end_rows;  // by column: the first row that no cell above spans
  };

  [[nodiscard]] std::string_view get_cell_text() const;
  std::vector<SourceLine> take_lines(std::size_t offset);
  void append_as_text(const MarkupTable& table);

  Paper& paper_;
  TableWriter writer_;
  std::vector<OpenTable> open_tables_;
  int capture_depth_ = 0;
};

}  // namespace referee::paper
