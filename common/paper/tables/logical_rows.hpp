// Merges the printed rows of a table's body into logical rows.
#pragma once

#include "paper/tables/row_roles.hpp"

namespace referee::paper {

struct LogicalRow {
  std::string label;
  std::string group;
  std::vector<PrintedCell> cells;  // one for each data column
  const PrintedRow* first_printed_row = nullptr;
};

// Returns the logical rows for `rows`, consecutive rows of `table` whose `roles` are `body` or `label`. Joins
// stacked and wrapped cells and wrapped labels, and assigns each row to its group.
std::vector<LogicalRow> merge_body_rows(const Paper& paper, const PrintedTable& table,
                                        std::span<const PrintedRow> rows, std::span<const RowRole> roles);

}  // namespace referee::paper
