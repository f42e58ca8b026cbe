// The output of `scan --json`.
#pragma once

#include "listing.hpp"

namespace referee::audit {

// Prints an object with the arrays `papers`, `results`, `tables` and `numbers`, with one line for each item.
void print_json_report(std::span<const ScannedPaper> papers);

}  // namespace referee::audit
