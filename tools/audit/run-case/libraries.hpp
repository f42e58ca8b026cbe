// Finds the libraries that a run needed and that are not installed.
#pragma once

#include "installed_environment.hpp"
#include "trial.hpp"

namespace referee::audit {

struct MissingLibrary {
  Library library;
  bool is_in_source;  // a planned script has its name; otherwise only the run's output does
};

// Probes the sandbox for the libraries that require() did not find and, if `trial` failed, for those that its
// errors name or its scripts import. Returns the missing ones.
std::vector<MissingLibrary> find_missing_libraries(const RunContext& context, const Trial& trial);

// Returns the `missing` libraries to install before another attempt. The author's code writes its own errors,
// so a name that is in neither the source nor an installed library's metadata is never sent to a repository.
std::vector<Library> select_installable_libraries(std::span<const MissingLibrary> missing,
                                                  const InstalledEnvironment& environment);

// `environment` is null without --install-dependencies.
std::vector<MissingLibraries> describe_missing_libraries(std::span<const MissingLibrary> missing,
                                                         const InstalledEnvironment* environment);

}  // namespace referee::audit
