// The tables whose cells are delimited, by markup or by tabs.
#pragma once

#include "paper/document/paper.hpp"

namespace referee::paper {

// Returns `paper.marked_tables` and each other run of tab-separated lines, in text order. A table without a
// caption or notes gets those in the paragraphs next to it.
std::vector<TableLayout> list_delimited_tables(const Paper& paper);

// Returns the range of the text of the cells of `layout`, which is empty if it has none.
TextSpan measure_layout(const TableLayout& layout);

}  // namespace referee::paper
