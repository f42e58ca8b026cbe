// The ledger's `actions` and `fixes`: what the author should do.
#pragma once

#include "audit/schema/ledger.hpp"

namespace referee::audit {

// Sets `ledger.actions` and `ledger.fixes` from its run, claims, numbers, exhibits and package checks.
void add_actions(Ledger& ledger);

}  // namespace referee::audit
