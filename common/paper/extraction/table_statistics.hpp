// Interprets the cells of tables as statistics.
#pragma once

#include <span>

#include "paper/checks/caveats.hpp"
#include "paper/document/paper.hpp"

namespace referee::paper {

// Returns the results in `grids`, the tables of `paper`, checked for consistency. `global_caveats` are those
// that apply to the entire paper.
std::vector<Statistic> extract_table_statistics(const Paper& paper, std::span<const Grid> grids,
                                                const Caveats& global_caveats);

}  // namespace referee::paper
