// Renders a claim's explanation from its reason code and evidence.
#pragma once

#include "audit/schema/reason_code.hpp"
#include "audit/verdict/evidence.hpp"

namespace referee::audit {

// `reason` must be the result of decide_verdict(evidence).
std::string explain_reason(ReasonCode reason, const Evidence& evidence);

// Returns text like "row 10 (line 11 of data.csv)". It omits the row's label, which can be a person's name.
std::string describe_row(const InfluentialObservation& observation, const Model& model);

}  // namespace referee::audit
