// Derives the status of each table from its numbers.
#pragma once

#include "audit/schema/ledger.hpp"
#include "audit/schema/package_inspection.hpp"

namespace referee::audit {

// Returns one exhibit for each distinct name in `ledger.tables`, followed by `inspection.figures`.
std::vector<Exhibit> list_exhibits(const Ledger& ledger, const PackageInspection& inspection);

}  // namespace referee::audit
