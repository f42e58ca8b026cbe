// Distinguishes tables from other aligned numbers: the axes of charts, equations and lists of contents.
#pragma once

#include "paper/tables/run_rows.hpp"

namespace referee::paper {

// Returns whether `row` is only evenly spaced round numbers.
bool is_axis_row(const Paper& paper, const RunRow& row);

bool is_plausible_table(const Paper& paper, std::span<const RunRow> rows, bool has_caption);

}  // namespace referee::paper
