// Turns a selection into commands, and chooses the working directory of each.
#pragma once

#include "audit/planning/selection.hpp"

namespace referee::audit {

// `selection` must not be empty. The proposal's `alternatives` have the same scripts in other plausible
// directories.
Proposal build_proposal(ScriptCatalog& catalog, const Selection& selection);

}  // namespace referee::audit
