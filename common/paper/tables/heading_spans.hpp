// Infers which columns each heading of a table spans, from its position.
#pragma once

#include "paper/tables/column_inference.hpp"

namespace referee::paper {

// Returns a layout row for each of `rows`, consecutive rows of headings from top to bottom.
std::vector<LayoutRow> assign_headings(const Paper& paper, std::span<const RunCells> rows,
                                       std::vector<ColumnExtent> columns, double em);

}  // namespace referee::paper
