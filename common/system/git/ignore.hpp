// The files that Git ignores, as the `git` program reports them. libgit2 1.5 evaluates nested `!` rules
// differently.
#pragma once

#include <set>

#include "core/base/environment.hpp"

namespace referee::system {

enum class RepositorySearch : std::uint8_t { directory_only, include_parents };

// Returns the untracked files and directories under `directory` that Git ignores, relative to `directory` and
// without the contents of an ignored directory. A submodule or nested repository has its own rules. Outside
// any repository, every file counts as untracked. `directory` must be canonical.
std::set<std::string> find_ignored_paths(const Path& directory, RepositorySearch search,
                                         const Path& temporary_parent);

}  // namespace referee::system
