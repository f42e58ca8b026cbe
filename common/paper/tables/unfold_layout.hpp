// Separates the parts of a table that is folded into several groups of columns side by side.
#pragma once

#include "paper/document/paper.hpp"

namespace referee::paper {

// Returns one layout for each group of columns, if each group has its own row labels and the same headings.
// Otherwise returns only `layout`.
std::vector<TableLayout> unfold_layout(const Paper& paper, TableLayout layout);

}  // namespace referee::paper
