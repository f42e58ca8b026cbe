// Builds the inventory of a paper's result numbers.
#pragma once

#include "paper/extraction/scan.hpp"

namespace referee::paper {

// Returns every result number in the tables and text of `paper`, in text order. `scan` is the result of
// `scan_paper`.
std::vector<InventoryEntry> list_numbers(const Paper& paper, const PaperScan& scan);

}  // namespace referee::paper
