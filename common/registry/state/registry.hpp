// An open registry, and the private state of each submission in it.
#pragma once

#include "core/cli/tool.hpp"
#include "registry/entry/database.hpp"
#include "registry/profile/options.hpp"
#include "registry/state/state_change.hpp"

namespace referee::registry {

// A local copy of the state repository at one commit.
class StateSnapshot {
 public:
  // `prefetch_all` fetches every blob at once, which is faster if nearly all of them will be read.
  StateSnapshot(Forge& forge, CommitId commit, bool prefetch_all)
      : forge_(prefetch_all ? nullptr : &forge),
        repository_(prefetch_all ? forge.fetch_commit(Repo::state, commit) : forge.fetch_state_trees(commit)),
        commit_(std::move(commit)) {}

  [[nodiscard]] std::vector<std::string> list_directory(std::string_view directory) const {
    return repository_.list_directory(commit_, RelativePath(directory));
  }
  [[nodiscard]] std::vector<std::optional<StoredFile>> read_files_at(
      std::span<const RelativePath> paths) const;
  // Fetches the states of the submissions `names` in one request. Then calls `on_success` or `on_error` with
  // each index into `names`, concurrently.
  void read_submissions(std::span<const std::string> names,
                        const std::function<void(std::size_t, Submission)>& on_success,
                        const std::function<void(std::size_t, const Error&)>& on_error) const;

 private:
  Forge* forge_;  // null if all blobs are fetched
  system::GitRepository repository_;
  CommitId commit_;
};

class Registry {
 public:
  // From --registry, else REFEREE_REGISTRY, else `fallback`.
  explicit Registry(const Args& args, const std::optional<std::string>& fallback = std::nullopt);

  [[nodiscard]] std::string get_name() const { return profile_.file; }
  [[nodiscard]] const Profile& get_profile() const { return profile_; }
  [[nodiscard]] Forge& get_forge() const { return *forge_; }
  [[nodiscard]] const Path& get_cache_directory() const { return cache_directory_; }

  [[nodiscard]] std::optional<StoredJson> read_document(Repo repo, const RelativePath& path,
                                                        std::string_view ref = kMainBranch) const;
  [[nodiscard]] StateSnapshot take_snapshot(bool prefetch_all = false) const;
  [[nodiscard]] const EntryFormat& get_entry_format() const;
  // Opens the current head of the database's main branch.
  [[nodiscard]] Database open_database() const;
  [[nodiscard]] bool has_submission(const SubmissionId& id) const;
  [[nodiscard]] Submission load_submission(const SubmissionId& id) const;
  // Throws unless the stored review has the digest `submission.review_sha256`.
  [[nodiscard]] ReviewDocument load_delivered_review(const Submission& submission) const;
  [[nodiscard]] CommitId resolve_policy(const std::string& ref) const;
  [[nodiscard]] RelativePath get_rubric_path(const Submission& submission, llm::EngineKind engine) const;

  void add_submission(const SubmissionId& id, const StateChange& change) const;
  // Reads the current state, calls `decide`, and writes the change by compare-and-swap. On a conflict it
  // repeats all three, so `decide` must make every check that the change depends on. `action` starts the
  // commit message.
  Submission update_submission(const SubmissionId& id, std::string_view action,
                               const std::function<void(const Submission&, StateChange&)>& decide) const;

 private:
  [[nodiscard]] CommitId resolve_main(Repo repo) const;

  Profile profile_;
  Path cache_directory_;
  std::unique_ptr<Forge> forge_;
};

RelativePath get_review_path(const SubmissionId& id);

}  // namespace referee::registry
