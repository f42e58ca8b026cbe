// The admission policy, policies/admission.json: the credential and history files that no command copies.
#pragma once

#include "core/tree/inventory.hpp"

namespace referee::provenance {

// Returns the `SkippedEntry::reason` for a file that the policy excludes as `kind`.
inline std::string format_exclusion_reason(std::string_view kind) {
  return fmt::format("the admission policy excludes {}", kind);
}

inline bool is_excluded_by_policy(const SkippedEntry& entry) {
  return entry.reason.starts_with(format_exclusion_reason(""));
}

// Like list_files, but lists the entries that the policy excludes under `skipped`. `exclude` is applied
// first. `external_claims` is the text of a claims file outside `source`, which may name a file as its data.
Inventory list_admitted_files(const Directory& source, const TreeLimits& limits,
                              const ExclusionFilter& exclude = {}, std::string_view external_claims = "");

// Throws `source.private_file` if the policy excludes `content`, a file that the user named as `path`.
void require_admissible(const std::string& path, std::string_view content);

// Throws `source.private_file` if the policy excludes any file of `source`, a commit that would be published
// whole.
void require_publishable(const Directory& source);

}  // namespace referee::provenance
