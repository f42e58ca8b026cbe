// Aligns one of the paper's tables with the computed tables.
#pragma once

#include <set>

#include "audit/alignment/decide_block.hpp"

namespace referee::audit::alignment {

struct AlignmentContext {
  const PaperNumbers& paper;
  const ComputedIndex& index;
  LabelCache& labels;
  std::set<std::string> outcome_keys;        // the `Label::key` of every model's outcome
  std::vector<AlignmentDecision> decisions;  // by inventory index
  std::vector<bool> is_available;            // by inventory index; all false between calls of `align_table`
};

// Sets the decisions of `numbers`, the inventory indexes of the cells of `grid`. Their positions must be
// valid.
void align_table(AlignmentContext& context, const paper::Grid& grid, std::span<const std::size_t> numbers);

}  // namespace referee::audit::alignment
