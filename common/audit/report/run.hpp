#pragma once

#include "audit/schema/ledger.hpp"
#include "core/html/html.hpp"

namespace referee::audit {

// How the author's code was run, repaired and tested, and what it read and wrote.
Html render_run_section(const Run& run, const Ledger& ledger);

}  // namespace referee::audit
