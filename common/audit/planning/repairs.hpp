// Proposes the aliases and patches that may be tried if a plan fails on a path.
#pragma once

#include "languages/scripts/script.hpp"

namespace referee::audit {

// Adds to `proposal`, if it has a plan, the data that the scripts name, the repairs, and each ambiguous path.
void add_repairs(const languages::RunPolicy& policy, const Inventory& source,
                 std::span<const languages::Script> scripts, Proposal& proposal);

}  // namespace referee::audit
