// The first screen of a report: the findings, the verdict and the actions.
#pragma once

#include "audit/report/context.hpp"
#include "core/html/html.hpp"

namespace referee::audit {

Html render_findings(const ReportContext& context);
Html render_actions(const ReportContext& context);

}  // namespace referee::audit
