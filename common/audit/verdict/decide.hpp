// The rules that assign verdicts. Every function is pure, and no other file assigns one.
#pragma once

#include "audit/schema/reason_code.hpp"
#include "audit/verdict/evidence.hpp"

namespace referee::audit {

struct Decision {
  Verdict verdict = Verdict::unverifiable;
  ReasonCode reason = ReasonCode::not_recomputed;
  bool operator==(const Decision&) const = default;
};

// Before the reruns' evidence is added, the result is provisional: the reruns are planned from it.
Decision decide_verdict(const Evidence& evidence);
Decision decide_verdict(const NumberGroup& group);

// Returns the worst verdict in `claims`, and at best `unverifiable` if there is no claim or `run` is
// incomplete.
Verdict decide_audit_verdict(std::span<const JudgedClaim> claims, const std::optional<Run>& run);

// Returns the matching conventions, unless such a match is probably coincidental.
std::vector<std::string> list_suggested_conventions(const Evidence& evidence);

// Whether the paper has the numbers of the run's model, and referee cannot compute them.
bool is_unsupported_computation(const Inference& inference, const CaptureComparison& capture,
                                std::span<const paper::Field> mismatched);

}  // namespace referee::audit
