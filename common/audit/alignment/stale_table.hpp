// Finds what a table is probably an older version of: a computed table with the same labels and other values.
#pragma once

#include "audit/alignment/align_table.hpp"
#include "audit/alignment/table_views.hpp"

namespace referee::audit::alignment {

// Gives a source to cells of `grid` that have none. Modifies `context.is_available` for those cells.
void find_stale_cells(AlignmentContext& context, const paper::Grid& grid, const TableViews& views);

}  // namespace referee::audit::alignment
