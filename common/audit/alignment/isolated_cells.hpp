// The check of a table's decisions against each other.
#pragma once

#include "audit/alignment/decide_block.hpp"

namespace referee::audit::alignment {

// Withdraws the decision on each of `numbers` whose row and column are both mostly unmatched. Code makes
// whole rows or columns, so such a cell belongs to a similar analysis, or agrees by chance.
void withdraw_isolated_decisions(AlignmentContext& context, const paper::Grid& grid,
                                 std::span<const std::size_t> numbers);

}  // namespace referee::audit::alignment
