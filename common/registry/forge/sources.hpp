// Fetching a commit from a third-party repository, to which no token is ever sent.
#pragma once

#include "core/fs/cache.hpp"
#include "registry/forge/forge.hpp"

namespace referee::registry {

// `repository` is OWNER/NAME or an https URL.
system::GitRemote get_source_remote(const Profile& profile, const std::string& repository);

enum class FetchDepth : std::uint8_t { shallow, full };
void fetch_remote_commit(const system::GitRepository& repository, const system::GitRemote& remote,
                         const CommitId& commit, FetchDepth depth);
// Returns a local repository that contains the commit of `source`.
system::GitRepository fetch_source(Forge& forge, const Profile& profile, const Source& source,
                                   const Path& cache_directory, FetchDepth depth);

}  // namespace referee::registry
