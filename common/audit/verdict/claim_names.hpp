// Names claims as a reader of the paper would, since an inferred claim's id means nothing to its author.
#pragma once

#include "audit/schema/ledger.hpp"

namespace referee::audit {

// Returns whether `claim` comes from a claims file, and so has an id that the author chose.
bool is_declared(const JudgedClaim& claim);

// Returns, for each of `ledger.claims`, the indexes of its numbers in `ledger.numbers`.
std::vector<std::vector<std::size_t>> list_claim_numbers(const Ledger& ledger);

// Returns a name such as "Table 2, column 1, Age" for each of `ledger.claims`. An inferred claim with a
// contradicted table cell is named after that cell, which may be its column's N or R².
std::vector<std::string> list_claim_names(const Ledger& ledger);

}  // namespace referee::audit
