// Reads the README's instructions for running the code.
#pragma once

#include "audit/planning/selection.hpp"

namespace referee::audit {

// Excludes from `catalog` each script that the README says not to run.
void exclude_forbidden_scripts(ScriptCatalog& catalog);
// Returns the scripts and make goals that the README says to run, in its order; none if it names no analysis.
Selection select_from_readme(ScriptCatalog& catalog);

}  // namespace referee::audit
