// The tables whose cells are only positioned: those of a PDF, and those that are aligned with spaces.
#pragma once

#include <span>

#include "paper/document/paper.hpp"

namespace referee::paper {

// Returns the layouts of such tables outside `excluded`, which is sorted.
std::vector<TableLayout> list_positioned_tables(const Paper& paper, std::span<const TextSpan> excluded);

}  // namespace referee::paper
