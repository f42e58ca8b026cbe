// The rules that assign statuses to single numbers. Every function is pure.
#pragma once

#include "audit/verdict/decide.hpp"

namespace referee::audit {

struct NumberDecision {
  NumberStatus status = NumberStatus::unchecked;
  ReasonCode reason = ReasonCode::not_compared;
  bool operator==(const NumberDecision&) const = default;
};

// Decides by the claim's refit. `link` is one of `evidence.numbers`, and refers to `entry`. `decision` is
// decide_verdict(evidence).
NumberDecision decide_number_status(const Evidence& evidence, const Decision& decision,
                                    const LinkedNumber& link, const paper::InventoryEntry& entry);

// Decides by what the run computed.
NumberDecision decide_number_status(const AlignmentEvidence& evidence);

// Whether `aligned` replaces `current`, the decision from the claims. `matches_refit` means that referee's
// fit has the number, although its claim does not pass.
bool is_superseded(const NumberDecision& current, bool matches_refit, const NumberDecision& aligned);

// Returns why `entry` is unchecked if no claim has it.
ReasonCode get_unlinked_reason(const paper::InventoryEntry& entry, bool is_inferred);

}  // namespace referee::audit
