// The data editor's checklists. Each function returns no markup if the ledger has no entry for it.
#pragma once

#include "audit/report/context.hpp"
#include "core/html/html.hpp"

namespace referee::audit {

Html render_exhibits_section(const ReportContext& context);
Html render_package_section(const Ledger& ledger);

}  // namespace referee::audit
