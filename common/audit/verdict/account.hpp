// Gives every number of the paper a status, and every claim its entry in the ledger.
#pragma once

#include "audit/verdict/evidence.hpp"
#include "paper/document/paper.hpp"

namespace referee::audit {

// Sets `claims`, `numbers`, `coverage` and `tables` in `ledger`. If `is_inferred`, the results that none of
// `claims` decides form further claims, by table, note or sentence and by status. Only the text of `paper` is
// read.
void account_for_numbers(const paper::Paper& paper, const paper::PaperReading& reading,
                         std::span<const Evidence> claims, const AlignmentEvidenceMap& alignments,
                         bool is_inferred, Ledger& ledger);

// Sets `deposited` in `ledger` and in its `numbers`. This affects no status.
void add_deposited_comparisons(std::span<const AlignedNumber> deposited, Ledger& ledger);

}  // namespace referee::audit
