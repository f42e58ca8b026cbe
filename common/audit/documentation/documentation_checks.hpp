// The package checks that need no run. The audit and the checklist engine both call them.
#pragma once

#include "audit/documentation/readme_text.hpp"
#include "audit/schema/editorial.hpp"

namespace referee::audit {

// Checks the README, the data availability statement and citation, the licence and the scripts' paths.
// `paper_text` may be empty.
std::vector<PackageCheck> check_documentation(const PackageFiles& files, const ReadmeText& readme,
                                              std::string_view paper_text);

// Returns true if `readme` names or links to a repository of research data, such as Dataverse.
bool names_data_repository(const ReadmeText& readme);

// Returns true for a lockfile or another file that lists the software that a project needs.
bool is_requirements_file(std::string_view path);

}  // namespace referee::audit
