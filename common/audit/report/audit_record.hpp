// The limits of an audit, and its inputs, environment and timeline.
#pragma once

#include "audit/schema/ledger.hpp"
#include "core/html/html.hpp"

namespace referee::audit {

Html render_audit_record(const Ledger& ledger);

}  // namespace referee::audit
