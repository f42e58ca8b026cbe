// Names of repositories, branches and commits, independent of any forge.
#pragma once

#include <string>
#include <string_view>

#include "core/tree/source_ref.hpp"

namespace referee::registry {

inline constexpr std::string_view kMainBranch = "main";
std::string get_branch_ref(std::string_view branch);

// Returns whether `repository` has the form OWNER/NAME.
bool is_github_name(std::string_view repository);

// A commit to be reviewed or archived.
struct Source {
  SourceRef ref;
  // True if `submit` stored the commit in the state repository. Otherwise `ref.repository` is OWNER/NAME or a
  // URL.
  bool is_stored = false;
};

// The tag `ref` of the repository `archive`, which preserves `commit`.
struct ArchivedSource {
  std::string source_repository;
  CommitId commit;
  std::string archive;
  std::string ref;
  REFEREE_RECORD(JsonField("source_repository", source_repository), JsonField("commit", commit),
                 JsonField("archive", archive), JsonField("ref", ref))
};

// The account that a forge acts as, and how the forge identified it.
struct Principal {
  struct Account {
    Json id;
    std::string login;
    REFEREE_RECORD(JsonField("id", id), JsonField("login", login))
  };

  std::string method;
  Account account;
  REFEREE_RECORD(JsonField("method", method), JsonField("principal", account))
};

}  // namespace referee::registry
