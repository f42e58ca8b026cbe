// The minimum Lean version for a passing proof. Older kernels have soundness bugs that admit proofs of false
// statements.
#pragma once

#include "core/json/json.hpp"

namespace referee::proof {

class KernelPolicy {
 public:
  // The minimum is that of policies/lean/kernel.json, unless the operator sets REFEREE_MIN_LEAN_VERSION.
  static KernelPolicy load();

  // `version` is as `lean --version` prints it, or a toolchain such as `leanprover/lean4:v4.33.1`.
  [[nodiscard]] bool accepts_version(std::string_view version) const;
  // Throws `lean.below_minimum` unless accepts_version(version).
  void require_accepted(std::string_view version) const;

  std::string minimum_version;
  std::string default_minimum_version;
};

// Returns the version in the output of `lean --version`.
std::string parse_lean_banner(std::string_view banner);

// Whether `version` is certain to contain every fix of the release `minimum_version`, which is X.Y.Z.
bool meets_lean_minimum(std::string_view version, std::string_view minimum_version);

// Calls require_accepted() with `lean_version` of `document`, which a local check records, or else with
// `lean_toolchain`, which a hosted verifier records. `document` is a mechanical report or a part of a
// registry entry. Does nothing if it has neither key, as for a study.
void require_trusted_kernel(const Json& document);

}  // namespace referee::proof
