// Validates formalization.yaml against the rules in docs/proofs.md.
#pragma once

#include "proof/project/lean_project.hpp"
#include "proof/project/licence.hpp"

namespace referee::proof {

// Validates `file`, sets `formalization` and `classification` of `report`, and adds a diagnostic for each
// missing or invalid field. Returns `project.license`, for check_licence().
DeclaredLicence check_metadata(const LeanProject& project, const FileRecord& file, ProofReport& report);

}  // namespace referee::proof
