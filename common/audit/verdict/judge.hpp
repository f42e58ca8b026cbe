#pragma once

#include "audit/verdict/evidence.hpp"

namespace referee::audit {

// Returns the claim's entry in the ledger: its verdict, its explanation and the evidence that is published.
JudgedClaim judge_claim(const Evidence& evidence);
JudgedClaim judge_claim(const NumberGroup& group);

}  // namespace referee::audit
