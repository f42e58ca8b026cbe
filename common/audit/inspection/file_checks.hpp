// The package checks for files that are missing, unused or duplicated.
#pragma once

#include "audit/documentation/readme_text.hpp"
#include "audit/inspection/code_index.hpp"
#include "audit/schema/editorial.hpp"

namespace referee::audit {

// Flags the data files that a script reads and that neither the package, a script nor the run supplies, and
// data files that are empty or are Git LFS pointers. A file that the README names is documented as absent.
PackageCheck check_missing_files(const PackageFiles& files, const ReadmeText& readme, const Run& run,
                                 const CodeIndex& code);
// Flags the data files that the run neither read nor wrote, and that no script or README refers to.
PackageCheck check_unused_files(const PackageFiles& files, const ReadmeText& readme, const Run& run);
// Flags the data files and scripts that have the same bytes as another.
PackageCheck check_duplicate_files(const PackageFiles& files, const Run& run);

// Returns true if `path` has the extension of a table or another data set, which may be compressed.
bool is_data_set_file(std::string_view path);

}  // namespace referee::audit
