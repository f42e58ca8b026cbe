// Makes a project's Lake packages available in the sandbox, which has no network. Each is part of the source,
// a prebuilt library that the operator supplies, or fetched before the build.
#pragma once

#include "proof/project/lean_project.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::proof {

// The mount point of the build directory in the sandbox.
inline constexpr std::string_view kBuildRoot = "/work";
// The copy of the source, relative to the build directory.
inline constexpr std::string_view kSourceDirectory = "source";

struct PackageDownload {
  std::string url;
  CommitId commit;
  std::string directory;  // relative to the build directory
};

struct PackagePlan {
  std::vector<PackageDownload> downloads;
  std::vector<ProjectDependency> dependencies;
  std::vector<system::Mount> libraries;  // read-only mounts of the trusted libraries
  std::string overrides;                 // JSON for `lake --packages`, which gives each package a local path
};

struct PackageSources {
  std::optional<std::string> libraries;  // the --libraries directory
  bool requires_https = false;  // set for a submission, so that the registry can archive each package
};

// Throws `proof.bad_dependency`, or `lean.library_differs` if a supplied library is not at the pinned commit.
PackagePlan plan_packages(const LeanProject& project, const PackageSources& sources);
// Checks out `download.commit` in `download.directory`.
void fetch_package(const PackageDownload& download, const Directory& build_root);

}  // namespace referee::proof
