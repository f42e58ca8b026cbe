#pragma once

#include "core/json/json.hpp"

namespace referee::registry {

// Extends the native entry schema of an earlier release so that it accepts this release's records. Returns
// false if `schema` needed no change.
bool migrate_entry_schema(Json& schema);

}  // namespace referee::registry
