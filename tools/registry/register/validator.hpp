#pragma once

#include "provenance/packet/stage.hpp"
#include "registry/state/registry.hpp"

namespace referee::registry {

// Runs the database's own validator, if it has one, in a checkout that contains none of the earlier entries.
void run_database_validator(const Registry& registry, const Database& database,
                            const RegistrationAttempt& attempt, const FileMap& files,
                            const provenance::Stage& stage);

}  // namespace referee::registry
