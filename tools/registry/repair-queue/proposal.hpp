// Offering a repair to its source as a pull request, from a fork in which Actions is off.
#pragma once

#include "candidate.hpp"
#include "registry/github/forks.hpp"

namespace referee::registry {

class RepairProposal {
 public:
  RepairProposal(const Profile& profile, const RepairRequest& request);

  // Returns the outcome of pull request `number`, or else of the one from this repair's branch, if it exists.
  std::optional<RepairDocument> find_outcome(std::optional<std::int64_t> number);
  [[nodiscard]] bool is_on_default_branch();
  [[nodiscard]] const std::string& get_fork_name() const { return fork_; }
  RepairDocument open_pull_request(const RepairCommit& candidate);
  // Ignores a missing branch, and only logs a warning on failure.
  void remove_branch();

 private:
  [[nodiscard]] RepairDocument get_outcome(const GitHubPullRequest& pull) const;

  const Profile& profile_;
  const RepairRequest& request_;
  GitHubApi api_;
  GitHubForks forks_{api_};
  std::string owner_;
  std::string repository_path_;  // the source's API path, under its current name
  std::string default_branch_;
  std::string fork_;
  std::string branch_;
};

}  // namespace referee::registry
