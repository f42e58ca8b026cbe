// Decides each cell of a block.
#pragma once

#include "audit/alignment/block.hpp"
#include "audit/alignment/computed_index.hpp"

namespace referee::audit::alignment {

// A block with less evidence decides nothing.
inline constexpr double kMinBlockDigits = 3;

struct AlignmentDecision {
  NumberAlignment alignment;
  Value computed;                     // the source's value, transformed
  std::size_t source_row = kNoIndex;  // in the source's table
  bool is_stale = false;              // contradicted by a table that has the same labels but no agreement
};

struct IndexedDecision {
  std::size_t number = 0;  // an index into the inventory
  AlignmentDecision decision;
};

// `has_independent_rows` means that each row may come from another model, so that the other rows are no
// evidence for it. Cells whose correspondence is not established are omitted.
std::vector<IndexedDecision> decide_block(const Block& block, const ComputedIndex& index,
                                          bool has_independent_rows);

AlignmentDecision make_decision(AlignmentReason reason, const ComputedIndex& index, const Matrix& matrix,
                                const MatrixEntry& computed, Transformation transformation);

// Negates the source's value before `transformation`, and records that in the source.
void reverse_sign(AlignmentDecision& decision, const Value& computed, Transformation transformation);

}  // namespace referee::audit::alignment
