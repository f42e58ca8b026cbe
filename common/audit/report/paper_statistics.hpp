#pragma once

#include "audit/schema/ledger.hpp"
#include "core/html/html.hpp"

namespace referee::audit {

// Renders a claim's numbers in their sentence or table cell, or why the paper does not have them.
Html render_anchor_fact(const paper::Anchor& anchor);
// Every statistic of the paper, the inconsistent ones first.
Html render_consistency_section(const PaperFindings& paper);

}  // namespace referee::audit
