// Runs the influence searches for a claim, and records them in the paper's units and the file's rows.
#pragma once

#include "audit/recompute/claim_estimate.hpp"
#include "audit/recompute/scatter.hpp"

namespace referee::audit {

struct RobustnessCheck {
  Robustness robustness;
  PlotHighlights highlights;
};

RobustnessCheck check_robustness(stats::FittedModel& model, const ClaimEstimate& estimate,
                                 const Claim& claim);

}  // namespace referee::audit
