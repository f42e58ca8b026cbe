// Writes a MarkupTable to a paper: each row as one tab-separated line of `Paper::text`, and its structure to
// `Paper::marked_tables`.
#pragma once

#include "paper/formats/markup_table.hpp"

namespace referee::paper {

class TableWriter {
 public:
  explicit TableWriter(Paper& paper) : paper_(paper) {}

  // Rows that are titles or notes become paragraphs, and a row such as "Table 2" starts another table. The
  // nested tables of a row are written after its text.
  void write_table(MarkupTable table);
  // Adds `cell_count` to the paper's total, and throws paper.too_large if that exceeds the limit.
  void count_cells(std::size_t cell_count);

 private:
  TextSpan write_line(const SourceLine& line);
  TextSpan write_paragraph(const MarkupRow& row);
  LayoutRow write_row(const MarkupRow& row);
  void write_single_table(MarkupTable table);

  Paper& paper_;
  std::size_t cell_count_ = 0;
};

}  // namespace referee::paper
