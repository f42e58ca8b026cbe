// Assigns roles to the columns of a panel, from their headings and the form of their cells.
#pragma once

#include <span>

#include "paper/extraction/table_cells.hpp"

namespace referee::paper {

// A column whose numbers accompany those of another, such as the "SE" after a "B".
struct CompanionColumn {
  Quantity quantity = Quantity::unknown;  // `unknown` for a column of bracketed numbers without a heading
  std::size_t index = 0;
  std::string name;  // the lowest level of its heading
};

// Counts of the cells in one column of a panel.
struct ColumnProfile {
  std::size_t numeric_count = 0;
  std::size_t primary_count = 0;    // see `find_primary_number`
  std::size_t secondary_count = 0;  // with a single number in brackets or after `±`
  std::size_t plus_minus_count = 0;
  std::size_t stacked_count = 0;  // with a bracketed number on a lower line
  std::size_t interval_count = 0;
  std::size_t starred_count = 0;
  std::size_t negative_count = 0;
  std::size_t above_one_count = 0;  // in absolute value
  // The number of intervals that are symmetric only on a log scale, minus those symmetric only on a linear
  // one.
  std::ptrdiff_t log_symmetry_score = 0;
  bool has_constant = false;
};

// A column that has one result in each row. All indexes are into `GridRow::cells`.
struct ResultColumn {
  std::size_t index = 0;
  CellFormat format;
  std::string qualifier;  // see `HeadingFormat`
  ColumnProfile profile;  // includes the brackets and stars of companion columns
  std::vector<CompanionColumn> companions;
  std::optional<std::size_t> label_index;  // set if the table repeats its column of row labels

  [[nodiscard]] const CompanionColumn* find_companion(Quantity quantity) const;
};

// Returns the result columns of the panel that consists of `rows`, from left to right.
std::vector<ResultColumn> find_result_columns(const Paper& paper, const Grid& grid,
                                              std::span<const GridRow> rows);

}  // namespace referee::paper
