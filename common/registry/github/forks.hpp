// Forks on GitHub, to which untrusted commits are pushed.
#pragma once

#include "registry/github/api.hpp"

namespace referee::registry {

// Returns a repository name that is unique to the fork network of `network_root`, of at most 100 characters.
std::string make_fork_name(const std::string& network_root);

Error make_unsafe_fork_error(std::string summary, std::string next_action);
Error make_not_ready_error(const std::string& operation);

class GitHubForks {
 public:
  explicit GitHubForks(GitHubApi& api) : api_(api) {}

  struct Fork {
    GitHubRepository repository;
    bool is_new = false;
  };

  // Cached. `full_name` is the current name, which differs from `name` after a rename or transfer.
  const GitHubRepository& get_repository(const std::string& name);
  std::string get_network_root(const std::string& name);
  // Forks `source` as `fork` unless that exists, and waits until GitHub lists it.
  Fork find_or_create_fork(const std::string& source, const std::string& fork);
  // Pushed commits contain the submitter's workflow files, which must never run with the fork's permissions.
  // With `may_be_unreadable`, a 403 response is only a warning.
  void require_actions_disabled(const std::string& name, bool may_be_unreadable);

 private:
  GitHubApi& api_;
  std::map<std::string, GitHubRepository> repositories_;
};

}  // namespace referee::registry
