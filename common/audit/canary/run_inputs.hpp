// The files from which a run could have taken a number.
#pragma once

#include "audit/schema/run.hpp"
#include "core/tree/tree.hpp"
#include "languages/scripts/script.hpp"

namespace referee::audit {

// Returns the files of `source` that `run` read as they were submitted, except code and settings.
std::vector<std::string> list_run_inputs(const Run& run, const Inventory& source,
                                         const languages::RunPolicy& policy);

}  // namespace referee::audit
