// A table as it is printed: rows of cells with column positions, before any row is classified or merged. A
// format's markup yields one directly. In a PDF or in aligned text, it is inferred from the words' positions.
#pragma once

#include "paper/document/source_location.hpp"

namespace referee::paper {

struct LayoutCell {
  std::size_t column = 0;  // zero-based, including the columns of row labels
  std::size_t column_count = 1;
  std::size_t row_count = 1;
  std::vector<TextSpan> lines;  // the cell's text: one span, or one for each printed line
};

struct LayoutRow {
  std::vector<LayoutCell> cells;  // sorted by column; empty cells may be omitted
  // The markup declares the row to be a heading. If no row has this flag, headings are inferred from the
  // text.
  bool is_heading = false;
  double indent = 0;  // of the row label, in ems
};

struct TableLayout {
  // Such as "Table 2" from LaTeX's counter, or a worksheet's name. A name in the caption takes precedence.
  std::string name;
  // If these are empty, the paragraphs next to the table are searched for a caption and notes.
  std::vector<TextSpan> caption;
  std::vector<TextSpan> notes;
  std::vector<LayoutRow> rows;
};

}  // namespace referee::paper
