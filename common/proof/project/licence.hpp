// Identifies the licence file of a source, using the fingerprints in policies/lean/licences.json.
#pragma once

#include "core/tree/tree.hpp"
#include "proof/project/proof_report.hpp"

namespace referee::proof {

// The value of `project.license` in formalization.yaml, and its location.
struct DeclaredLicence {
  std::string identifier;  // SPDX identifier; empty if the field is missing
  std::string file;
  std::size_t line = 0;
};

// Sets `report.license`. Adds a diagnostic unless the root of `source` has exactly one licence file, whose
// text is a known licence that agrees with `declaration`.
void check_licence(const Tree& source, const DeclaredLicence& declaration, ProofReport& report);

}  // namespace referee::proof
