#pragma once

#include "audit/documentation/package_files.hpp"
#include "audit/schema/editorial.hpp"

namespace referee::audit {

// Flags the first line of each script that names a drive, a network share, a home directory or a mount point.
// The path itself is not quoted, because it often contains a user name and the result may be published.
PackageCheck check_absolute_paths(const PackageFiles& files);

}  // namespace referee::audit
