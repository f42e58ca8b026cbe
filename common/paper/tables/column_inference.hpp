// Infers the columns of a table from the positions of the runs in its body.
#pragma once

#include "paper/tables/run_rows.hpp"

namespace referee::paper {

struct ColumnExtent {
  double left = 0;
  double right = 0;
  std::vector<std::size_t> rows;  // the indexes of the rows that have a run in it
  std::size_t number_count = 0;

  [[nodiscard]] double measure_overlap(const PositionedWord& run) const {
    return std::min(right, run.right) - std::max(left, run.left);
  }
};

// A half-open range of column indexes.
struct ColumnRange {
  std::size_t first = 0;
  std::size_t end = 0;
};

using RunCells = std::vector<TextRun>;

// Returns the columns of `rows`, which are below `headings`, from left to right. Splits a row label whose
// last words are a number of the first column.
std::vector<ColumnExtent> infer_columns(const Paper& paper, std::span<RunCells> rows,
                                        std::span<const RunCells> headings, double em);

// Returns the columns that `run` overlaps, or else the nearest column. `columns` must not be empty.
ColumnRange find_columns(std::span<const ColumnExtent> columns, const PositionedWord& run);

}  // namespace referee::paper
