#pragma once

#include <cstddef>
#include <functional>

namespace referee::inline core {

// Runs job(0) to job(count - 1) on all cores. If any throw, the error of the lowest index is rethrown, so
// that the same input always gives the same message.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace referee::inline core
