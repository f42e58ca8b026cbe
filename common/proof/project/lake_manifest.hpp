// Reads the packages that lake-manifest.json pins, and the policy that says which may be trusted libraries.
#pragma once

#include "proof/project/lean_project.hpp"

namespace referee::proof {

struct LakePackage {
  ProjectDependency dependency;  // `trusted` is not set
  // The following members are set only for a Git dependency.
  std::string url;
  std::string subdirectory;  // of the package within its repository
  Json lake_settings;        // the keys of the manifest entry that an override must repeat
};

// Returns no packages if `project` has no manifest. Throws `proof.bad_dependency` for a path outside the
// source or a Git dependency without a full commit id. If `requires_https` is false, a Git URL may be local.
std::vector<LakePackage> load_lake_packages(const LeanProject& project, bool requires_https);

// Returns whether policies/lean/libraries.json lists `package_name`.
bool is_trusted_library(const std::string& package_name);
// Returns the package in that policy that supplies the top-level module `root_module`, if any.
std::optional<std::string> find_trusted_library(std::string_view root_module);

}  // namespace referee::proof
