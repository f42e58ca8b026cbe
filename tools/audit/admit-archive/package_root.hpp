#pragma once

#include "audit/schema/request.hpp"

namespace referee::audit {

// Returns the prefix, empty or ending in a slash, of the directories that wrap the package in `extracted`.
// A wrapper is a directory with nothing beside it but a file manager's metadata, such as `.DS_Store`. The
// outermost is always removed. An inner one stays if a path in `request` goes through it.
std::string find_wrapper_prefix(const Path& extracted, std::span<const SkippedEntry> skipped,
                                const AuditRequest& request);

}  // namespace referee::audit
