// The ways to arrange the numbers of one of the paper's tables as a matrix.
#pragma once

#include "audit/alignment/alignment.hpp"
#include "audit/alignment/matrix.hpp"

namespace referee::audit::alignment {

// Each entry's `origin` is an index into the inventory. Unreadable numbers are omitted.
struct TableViews {
  Matrix wide;     // a column for each slot, so an estimate and its standard error are in one row
  Matrix stacked;  // a row for each slot of each row; empty if no cell has two numbers
  Matrix cells;    // a row for each cell; empty if no cell has two numbers
  // The parts of `wide` that could each be one model: a column, and any that follow it with headings such as
  // SE.
  std::vector<Matrix> groups;
  std::vector<std::size_t> group_by_column;  // by the grid's column
};

// `numbers` are the inventory indexes of the cells of `grid`, whose positions must be valid.
TableViews make_table_views(const PaperNumbers& paper, const paper::Grid& grid,
                            std::span<const std::size_t> numbers, LabelCache& labels);

// Returns the quantity that `role`, an `InventoryEntry::role`, names. A test statistic is `Quantity::t`.
Quantity get_role_quantity(const std::optional<std::string>& role);

// Returns the headings that apply to `row`.
const paper::ColumnHeadings& get_row_headings(const paper::Grid& grid, const paper::GridRow& row);

}  // namespace referee::audit::alignment
