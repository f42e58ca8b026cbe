#pragma once

#include "core/base/environment.hpp"

namespace referee::inline core {

// Returns the path of the per-user cache `name`, for files that can be fetched or built again. It is never in
// the work directory, which an untrusted source may supply.
Path get_cache_directory(std::string_view name);

// Creates the directory `cache` if needed, removes its temporary entries that are over a day old, and returns
// `cache`.
Path prepare_cache_directory(const Path& cache);

}  // namespace referee::inline core
