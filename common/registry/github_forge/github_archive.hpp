// Preserving sources on GitHub: in one fork for each network, or in the registry's own archive repository.
#pragma once

#include <set>

#include "registry/forge/sources.hpp"
#include "registry/github/forks.hpp"

namespace referee::registry {

class GitHubArchive {
 public:
  explicit GitHubArchive(const Profile& profile) : profile_(profile), api_(profile, "archive_token") {}

  [[nodiscard]] bool is_forked(const Source& source) const;
  std::string get_archive_name(const Source& source, bool is_offline);
  void prepare_archive(const Source& source, const std::string& archive);
  // `fetch` returns a local repository that contains a source's commit.
  void archive_source(const Source& source, const ArchivedSource& archived,
                      const std::function<system::GitRepository(const Source&, FetchDepth)>& fetch);
  std::optional<CommitId> find_archived_commit(const ArchivedSource& archived);
  std::string star_repository(const std::string& repository);
  // Returns the token's login. Throws if it differs from `github.archive_account` in the profile.
  const std::string& get_account();

 private:
  void require_configured(const std::string& archive);
  void prepare_fork(const std::string& source, const std::string& fork);

  void require_ruleset(const std::string& name, bool is_admin);

  const Profile& profile_;
  GitHubApi api_;
  std::string account_;
  GitHubForks forks_{api_};
  std::set<std::string> prepared_archives_;
};

}  // namespace referee::registry
