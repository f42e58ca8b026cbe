// Solves conda specs with micromamba, and relaxes those that are unsatisfiable.
#pragma once

#include <set>

#include "audit/installer/repositories.hpp"

namespace referee::audit {

struct CondaSpec {
  std::string version;       // a constraint that may be dropped
  std::string min_version;   // a lower bound that is never dropped
  bool is_pin_only = false;  // a transitive dependency: dropping `version` removes the spec
  bool operator==(const CondaSpec&) const = default;
};
using CondaSpecs = std::map<std::string, CondaSpec>;

struct CondaSolution {
  std::vector<LockedPackage> packages;                        // in order of installation
  std::map<std::string, std::set<std::string>> dependencies;  // of each package
  CondaSpecs specs;                                           // the specs that remain after relaxation

  [[nodiscard]] bool contains(const std::string& name) const { return dependencies.contains(name); }
};

// Returns false if the spec has no version to drop.
bool drop_version(CondaSpecs& specs, const std::string& name);

// Drops the version constraints that are unavailable or in conflict, and then such packages, until `specs`
// can be solved.
CondaSolution solve_conda(Repositories& repositories, CondaSpecs specs);

}  // namespace referee::audit
