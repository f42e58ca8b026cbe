// Builds the shared layers of an environment from a lock. Everything that a package runs as it is unpacked or
// built runs in the sandbox, which sees the downloaded files and no repository URL.
#pragma once

#include "audit/installer/repositories.hpp"

namespace referee::audit {

// Returns the layer of the conda `packages`, for /env/base. Builds it unless it is cached.
Layer ensure_base_layer(const LayerCache& cache, Repositories& repositories,
                        std::span<const LockedPackage> packages);

// The same for the CRAN and Python `packages`, for /env/libraries. A package that does not build is omitted,
// and listed in `build_failures`.
Layer ensure_library_layer(const LayerCache& cache, Repositories& repositories, const Layer& base,
                           std::span<const LockedPackage> packages, const std::string& python_version);

}  // namespace referee::audit
