// The pictures that show why a claim got its verdict, as inline SVG.
#pragma once

#include "audit/schema/ledger.hpp"
#include "audit/schema/plots.hpp"
#include "core/html/html.hpp"

namespace referee::audit {

// The density of rows, the fitted line, and the bin of the row that changes the result, if any.
Html render_scatter_figure(const BinnedScatter& plot, const JudgedClaim& claim);
// For each printed number, the interval that rounds to it and the recomputed value.
Html render_agreement_figure(const JudgedClaim& claim);
// For an unverifiable claim: which of the required checks passed.
Html render_evidence_figure(const JudgedClaim& claim, const std::optional<Run>& run);

}  // namespace referee::audit
