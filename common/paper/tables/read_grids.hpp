// The entry point for reading a paper's tables, or a table that a program wrote.
#pragma once

#include "paper/document/paper.hpp"

namespace referee::paper {

// Returns a grid for each table of `paper`, in text order.
std::vector<Grid> read_grids(const Paper& paper);

}  // namespace referee::paper
