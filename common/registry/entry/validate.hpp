// Checks that a change to a database is exactly one valid registration.
#pragma once

#include "registry/entry/database.hpp"

namespace referee::registry {

// `files` are all that the change adds or modifies. Throws `registration.invalid` at the first violation.
void check_addition(const Database& before, const FileMap& files);

}  // namespace referee::registry
