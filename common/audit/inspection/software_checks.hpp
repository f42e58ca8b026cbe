// The package checks that compare the stated software with the software of the run.
#pragma once

#include "audit/documentation/readme_text.hpp"
#include "audit/inspection/code_index.hpp"
#include "audit/schema/editorial.hpp"
#include "audit/schema/library_version.hpp"

namespace referee::audit {

// Flags the libraries that the planned scripts load and that the package's list of libraries omits.
PackageCheck check_dependencies_complete(const PackageFiles& files, const ReadmeText& readme,
                                         const CodeIndex& code);
// Compares the versions that a manifest or the README declares with those of the run. `libraries` is empty
// unless referee installed them.
PackageCheck check_versions(const ReadmeText& readme, const Run& run,
                            std::span<const LibraryVersion> libraries);

}  // namespace referee::audit
