// Aligns the paper's prose with running text that the run wrote, such as a knitted manuscript, by the words
// around each number.
#pragma once

#include "audit/alignment/align_table.hpp"

namespace referee::audit::alignment {

// Sets the decisions of those of `numbers`, inventory indexes, whose context identifies one computed number.
void align_text(AlignmentContext& context, std::span<const std::size_t> numbers);

}  // namespace referee::audit::alignment
