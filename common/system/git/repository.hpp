// A bare Git repository on this machine, through libgit2. No user or system configuration is read.
#pragma once

#include <memory>

#include "core/base/instant.hpp"
#include "core/tree/files.hpp"

struct git_repository;

namespace referee::system {

using BlobId = CommitId;

struct GitFile {
  RelativePath path;
  BlobId blob;
  bool executable = false;
};

struct GitAuthor {
  std::string name = "referee";
  std::string email = "referee@localhost";
  REFEREE_RECORD(JsonField("name", name), JsonField("email", email))
};

// A change at one path. `before` or `after` is nullopt if the path is absent on that side.
struct GitDifference {
  std::string path;
  std::optional<BlobId> before;
  std::optional<BlobId> after;
  bool is_plain_file = true;  // false if `after` is executable, a symbolic link or a submodule
};

BlobId compute_blob_id(std::string_view bytes);

class GitRepository {
 public:
  static GitRepository create(const Path& path);
  // Creates a repository under `parent` that is deleted when the last copy of the result is destroyed.
  static GitRepository create_temporary(const Path& parent);
  // Opens `path`, which is a bare repository or a work tree with a .git directory.
  explicit GitRepository(const Path& path);

  [[nodiscard]] const Path& get_path() const { return path_; }

  // Resolves `name`, which is a full ref name, a branch, a tag or a commit id.
  [[nodiscard]] std::optional<CommitId> resolve_commit(const std::string& name) const;
  // Does not see packs that were added after the repository was opened.
  [[nodiscard]] bool has_object(const CommitId& object) const;
  // Returns the first parent of `commit`, or nullopt for a root commit.
  [[nodiscard]] std::optional<CommitId> get_parent(const CommitId& commit) const;
  [[nodiscard]] Instant get_commit_time(const CommitId& commit) const;
  [[nodiscard]] std::optional<BlobId> find_blob(const CommitId& commit, const RelativePath& path) const;
  [[nodiscard]] std::string read_blob(const BlobId& blob) const;
  // Returns the names of the entries of `directory`, or none if it is absent.
  [[nodiscard]] std::vector<std::string> list_directory(const CommitId& commit,
                                                        const RelativePath& directory) const;
  // Returns every path that `commit` adds, modifies or removes relative to its first parent.
  [[nodiscard]] std::vector<GitDifference> list_differences(const CommitId& commit) const;
  // Writes the regular files of `commit` to `target` without filters. Returns the symbolic links and
  // submodules, which it skips.
  [[nodiscard]] std::vector<SkippedEntry> check_out(const CommitId& commit, const Directory& target,
                                                    const TreeLimits& limits) const;

  [[nodiscard]] BlobId store(std::string_view bytes) const;
  [[nodiscard]] std::vector<GitFile> store(const FileMap& files) const;
  // Creates a commit with the tree of `parent` and `files` added or replaced. It updates no ref.
  [[nodiscard]] CommitId create_commit(const std::optional<CommitId>& parent, std::span<const GitFile> files,
                                       const std::string& message, Instant time,
                                       const GitAuthor& author = {}) const;
  // Copies a parentless commit and all its objects from another repository.
  void copy_commit(const GitRepository& from, const CommitId& commit) const;
  // Compare-and-swap on the ref `name`. An `expected` of nullopt creates it, and a `target` of nullopt
  // deletes it. Returns false if the ref does not equal `expected`.
  [[nodiscard]] bool move_ref(const std::string& name, const std::optional<CommitId>& expected,
                              const std::optional<CommitId>& target) const;

 private:
  Path path_;
  std::shared_ptr<TemporaryDirectory> temporary_directory_;
  std::shared_ptr<git_repository> repository_;
};

}  // namespace referee::system
