// The fixes that concern the run as a whole.
#pragma once

#include "audit/schema/editorial.hpp"
#include "audit/schema/run.hpp"

namespace referee::audit {

// Returns one fix for the missing libraries of each language, and one for each distinct error.
std::vector<Action> list_run_failure_actions(const Run& run);

// Returns the fixes that would make the code run without referee's aliases, patches or choice of directory.
std::vector<Action> list_repair_actions(const Run& run);

}  // namespace referee::audit
