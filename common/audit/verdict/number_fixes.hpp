// The actions that follow from single numbers and from exhibits. Each covers a whole table, or the text.
#pragma once

#include "audit/schema/ledger.hpp"

namespace referee::audit {

// Returns the actions for contradicted numbers, except those of the claims that `is_excluded` selects.
std::vector<Action> list_mismatch_actions(const Ledger& ledger, bool (*is_excluded)(const JudgedClaim&));
// Returns the actions for tables that are probably stale, and for differences from the deposited outputs.
std::vector<Action> list_stale_number_actions(const Ledger& ledger);
// Returns the actions for the tables and figures that a complete run did not make.
std::vector<Action> list_exhibit_actions(const Ledger& ledger);

}  // namespace referee::audit
