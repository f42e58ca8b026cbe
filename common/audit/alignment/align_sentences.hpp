// Aligns the results in the paper's prose with the run's models, tests and tables, and with the paper's own
// regenerated cells.
#pragma once

#include "audit/alignment/align_table.hpp"

namespace referee::audit::alignment {

// Sets the decisions of `numbers`, the inventory indexes outside the grids, in text order. The decisions of
// the cells must be final, and those of `align_text` must be set.
void align_sentences(AlignmentContext& context, std::span<const std::size_t> numbers);

}  // namespace referee::audit::alignment
