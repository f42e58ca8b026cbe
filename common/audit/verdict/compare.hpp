// Compares a claim's printed numbers with the recomputed ones.
#pragma once

#include "audit/verdict/evidence.hpp"

namespace referee::audit {

ComparisonEvidence compare_printed_numbers(const Claim& claim, const Recomputation& recomputed);

}  // namespace referee::audit
