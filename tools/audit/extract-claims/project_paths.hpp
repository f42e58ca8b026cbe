// Resolves the paths of a claims file against the package's files.
#pragma once

#include "audit/schema/request.hpp"
#include "claims_file.hpp"
#include "core/tree/inventory.hpp"

namespace referee::audit {

// Prefixes the paths in `file`, which are relative to the project, with `project_directory`.
void prefix_project_paths(const std::string& project_directory, ClaimsFile& file);

// Replaces each path in `file` that is not in `source` with the only one there that is the same in Unicode
// form NFC. macOS stores names decomposed, and editors write them composed.
void resolve_unicode_forms(const Inventory& source, ClaimsFile& file);

// Returns the first of `names` that exists in the project directory, ignoring ASCII case, or null.
const FileRecord* find_project_file(const Inventory& source, const AuditRequest& request,
                                    const std::vector<std::string_view>& names);

}  // namespace referee::audit
