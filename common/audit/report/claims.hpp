// Each claim with its comparisons, plots and model.
#pragma once

#include "audit/report/context.hpp"
#include "audit/schema/plots.hpp"
#include "core/html/html.hpp"

namespace referee::audit {

// Returns no markup if the ledger has no claims.
Html render_claims_section(const ReportContext& context, const Plots& plots);

}  // namespace referee::audit
