// Runs the `git` program for what libgit2 cannot do: partial fetches, pushes and sparse checkouts. It runs
// without hooks or user configuration, and with one allowed protocol.
#pragma once

#include "system/process/program.hpp"

namespace referee::system {

struct GitRemote {
  std::string url;    // https, http on loopback, or an absolute path
  std::string token;  // empty for none; passed in the environment, and sent only to `url`

  [[nodiscard]] std::vector<std::string> make_environment() const;
};

// Returns Git's stdout. Throws `git.refused` if the remote rejects the request, otherwise a retryable error.
// `objects` is the stdin of a fetch with --stdin.
std::string run_git(const Path& directory, const GitRemote& remote, const std::vector<std::string>& arguments,
                    std::string_view objects = "");

// Configures `remote` as the promisor remote `origin`, from which a partial clone fetches missing blobs.
void configure_promisor_remote(const Path& git_directory, const GitRemote& remote);

// Throws `os.disk_full` if `error_message` contains the text of ENOSPC or EDQUOT. Git and libgit2 have no
// error code for them.
void throw_if_disk_full(std::string_view error_message);

}  // namespace referee::system
