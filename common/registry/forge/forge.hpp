// The narrow interface to wherever a registry's repositories live. All protocol sits above it.
//
// A failed read throws. nullopt always means that the object is known not to exist.
#pragma once

#include <memory>

#include "registry/profile/profile.hpp"
#include "system/git/transport.hpp"

namespace referee::registry {

enum class Repo : std::uint8_t { state, database, policy };

struct StoredFile {
  std::string bytes;
  system::BlobId revision;
};

struct StateWrite {
  RelativePath path;
  std::string bytes;
  std::optional<system::BlobId> expected;  // the revision that was read; nullopt to create the file
};

struct PullRequest {
  enum class State : std::uint8_t { open, merged, closed };

  std::uint64_t number = 0;
  std::string branch;
  CommitId head;
  Instant created_at;
  State state = State::open;
  std::string mergeable_state;  // as the forge reports it
  std::optional<std::string> url;
};

enum class MergeReadiness : std::uint8_t { ready, pending, behind, conflict, invalid };

class Forge {
 public:
  Forge() = default;
  Forge(const Forge&) = delete;
  Forge& operator=(const Forge&) = delete;
  virtual ~Forge() = default;

  // `ref` is a branch, a tag, a commit id, or a name under refs/heads/.
  virtual std::optional<CommitId> resolve_ref(Repo repo, std::string_view ref) = 0;
  // `ref` is the main branch or a commit.
  virtual std::optional<StoredFile> read_file_at(Repo repo, std::string_view ref,
                                                 const RelativePath& path) = 0;
  // Applies `writes` in order, each by compare-and-swap. Returns false at the first file that is not at its
  // expected revision. Earlier files may then have been written, as they may after a crash.
  virtual bool write_state(std::span<const StateWrite> writes, const std::string& message) = 0;
  virtual Principal get_principal() = 0;

  [[nodiscard]] virtual system::GitRemote get_remote(Repo repo) const = 0;
  // Returns a local repository that contains `commit` and accepts new objects. For the database, it may lack
  // blobs.
  virtual system::GitRepository fetch_commit(Repo repo, const CommitId& commit) = 0;
  virtual system::GitRepository get_working_repository(Repo repo) = 0;
  // Returns a local repository with the trees of the state's `commit`. Call fetch_state_blobs() before
  // reading a file from it.
  virtual system::GitRepository fetch_state_trees(const CommitId& commit) {
    return fetch_commit(Repo::state, commit);
  }
  virtual void fetch_state_blobs(const system::GitRepository& /*repository*/, const CommitId& /*commit*/,
                                 std::span<const RelativePath> /*paths*/) {}
  // `commit` must be in get_working_repository(repo). Idempotent; never moves an existing ref.
  virtual void create_ref(Repo repo, const std::string& ref, const CommitId& commit) = 0;

  // Returns the repository in which archive_source() stores `source`. With `is_offline` it sends no request,
  // and assumes that `source` is the root of its fork network.
  virtual std::string get_archive_name(const Source& source, bool is_offline) = 0;
  // Creates the archive repository if necessary, and makes it safe to push to. This may take minutes.
  virtual void prepare_archive(const Source& /*source*/, const ArchivedSource& /*archived*/) {}
  // Creates the immutable tag `archived.ref`. Idempotent; throws if the tag points at another commit.
  virtual void archive_source(const Source& source, const ArchivedSource& archived) = 0;
  virtual std::optional<CommitId> find_archived_commit(const ArchivedSource& archived) = 0;
  // Stars a repository and returns the account's login, or nullopt if the forge cannot star `source`.
  virtual std::optional<std::string> star_repository(const Source& source) = 0;

  // Pull requests to the database. Only those from its own `branch` to its main branch are considered.
  virtual PullRequest open_pull_request(const std::string& branch, const std::string& title,
                                        const std::string& body) = 0;
  virtual std::optional<PullRequest> find_pull_request(const std::string& branch,
                                                       PullRequest::State state) = 0;
  virtual PullRequest get_pull_request(std::uint64_t number, const std::string& branch) = 0;
  // Returns blob ids by path; a removed file has an empty id.
  virtual std::map<std::string, system::BlobId> list_changed_blobs(const PullRequest& request) = 0;
  virtual MergeReadiness get_merge_readiness(const PullRequest& request) = 0;
  virtual void update_branch(const PullRequest& request) = 0;
  // Merges exactly `request.head`, or returns false. Mutually exclusive with delete_branch().
  virtual bool merge_pull_request(const PullRequest& request, const std::string& title) = 0;
  // Deletes `branch` if it exists, which closes its pull request.
  virtual void delete_branch(const std::string& branch) = 0;
};

std::unique_ptr<Forge> open_local_forge(const Profile& profile);

// Creates the bare repositories, with these initial files, in the empty `directory`.
void create_local_forge(const Profile& profile, const Path& directory, const FileMap& state,
                        const FileMap& policy, const FileMap& database);

}  // namespace referee::registry
