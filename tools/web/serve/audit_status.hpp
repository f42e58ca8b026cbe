#pragma once

#include "core/json/json.hpp"

namespace referee {

// Returns the fields of `ledger` that the page shows in its list of audits and above the report.
Json summarize_ledger(const Json& ledger);

}  // namespace referee
