// Decides by policy whether a plan and its repairs may run. The proposal's origin and reason have no effect.
#pragma once

#include "audit/schema/case_bundle.hpp"
#include "languages/scripts/script.hpp"

namespace referee::audit {

// `declared` is the command from --run or the claims file. A plan that is neither `declared` nor listed in
// `bundle` may only start scripts of the package.
Approval evaluate_plan(const languages::RunPolicy& policy, const Proposal& proposal, const Tree& source,
                       const std::optional<Command>& declared, const std::optional<CaseBundle>& bundle);

}  // namespace referee::audit
