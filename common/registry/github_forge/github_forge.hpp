// A registry as repositories on GitHub. Single files go through the REST API, and commits through Git.
#pragma once

#include "registry/forge/forge.hpp"

namespace referee::registry {

// The forge stores its clones in `cache_directory`.
std::unique_ptr<Forge> open_github_forge(const Profile& profile, const Path& cache_directory);

}  // namespace referee::registry
