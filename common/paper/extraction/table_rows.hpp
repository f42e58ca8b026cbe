// Assigns roles to the rows of a panel, from their labels.
#pragma once

#include "paper/extraction/table_columns.hpp"

namespace referee::paper {

// A row whose numbers accompany those of the row above it, such as "SE" below "Estimate".
struct CompanionRow {
  Quantity quantity = Quantity::unknown;
  const GridRow* row = nullptr;
};

// A row that has one result in each result column.
struct ResultRow {
  const GridRow* row = nullptr;
  CellFormat format;  // from its label, or else from that of its group; unknown for a term of a model
  std::vector<CompanionRow> companions;
};

struct TablePanel {
  std::span<const GridRow> grid_rows;
  std::vector<ResultColumn> columns;
  std::vector<ResultRow> rows;
};

// Returns the result columns and result rows of each panel of `grid`. The pointers refer into `grid`.
std::vector<TablePanel> find_table_panels(const Paper& paper, const Grid& grid);

// Returns the label that applies to the cell of `row` in `column`.
const std::string& get_row_label(const GridRow& row, const ResultColumn& column);

// For a column of F statistics, returns the degrees of freedom of the error row that follows each of
// `panel.rows`. An entry is null if there is no such row, or if the mean squares show another denominator.
std::vector<const CellNumber*> find_error_dfs(const TablePanel& panel, const ResultColumn& column);

}  // namespace referee::paper
