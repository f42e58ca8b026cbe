// The canary's changes to binary data files, which the hooks make as the run reads them.
#pragma once

#include "audit/schema/run.hpp"

namespace referee::audit {

// Adds the request to `job`, as the tab-separated files in /canary that the hooks read.
void request_read_changes(const ReadChangeRequest& request, system::SandboxJob& job);

// Returns the changes that the hooks report in `captures`, once for each column of a file of `source`.
std::vector<DataChange> load_read_changes(const Directory& captures, const Inventory& source);

}  // namespace referee::audit
