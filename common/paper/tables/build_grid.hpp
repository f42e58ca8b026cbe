// Converts a table's layout to its logical grid.
#pragma once

#include "paper/document/paper.hpp"

namespace referee::paper {

// The result's `name` is empty if neither `layout` nor its caption has one. `layout` must contain some text.
Grid build_grid(const Paper& paper, const TableLayout& layout);

}  // namespace referee::paper
