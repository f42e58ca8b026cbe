// A registry as bare Git repositories in one directory. A pull request is a branch of the database, numbered
// by a ref under refs/pull/.
#include <pwd.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/unicode.hpp"
#include "registry/forge/sources.hpp"

namespace referee::registry {
namespace {

std::string get_pull_ref(std::uint64_t number) { return fmt::format("refs/pull/{}/head", number); }

CommitId resolve_required_ref(const system::GitRepository& repository, std::string_view ref) {
  if (const auto commit =
          repository.resolve_commit(ref == kMainBranch ? get_branch_ref(ref) : std::string(ref)))
    return *commit;
  throw make_setup_error("registry.damaged", fmt::format("the registry has no {}", ref),
                         "restore the registry from a backup");
}

void create_immutable_ref(const system::GitRepository& repository, const std::string& ref,
                          const CommitId& commit) {
  if (!repository.move_ref(ref, std::nullopt, commit) && repository.resolve_commit(ref) != commit) {
    throw make_setup_error("registry.ref_conflict", fmt::format("{} already points at another commit", ref),
                           "find out who created it; referee never replaces one");
  }
}

class LocalForge : public Forge {
 public:
  explicit LocalForge(Profile profile) : profile_(std::move(profile)) {}

  std::optional<CommitId> resolve_ref(Repo repo, std::string_view ref) override {
    return open_repository(repo).resolve_commit(std::string(ref));
  }

  std::optional<StoredFile> read_file_at(Repo repo, std::string_view ref, const RelativePath& path) override {
    const system::GitRepository& repository = open_repository(repo);
    const auto blob = repository.find_blob(resolve_required_ref(repository, ref), path);
    return blob ? std::optional(StoredFile{.bytes = repository.read_blob(*blob), .revision = *blob})
                : std::nullopt;
  }

  // Here all the writes can be one commit, which is cheaper.
  bool write_state(std::span<const StateWrite> writes, const std::string& message) override {
    const system::GitRepository& state = open_repository(Repo::state);
    std::vector<system::GitFile> files;
    for (const auto& write : writes) files.push_back({.path = write.path, .blob = state.store(write.bytes)});
    return commit_on_main(state, files, message, [&](const CommitId& head) {
      return std::ranges::all_of(writes, [&](const StateWrite& write) {
        return state.find_blob(head, write.path) == write.expected;
      });
    });
  }

  // Any account that can write to the registry's directory may submit.
  Principal get_principal() override {
    const passwd* account = getpwuid(getuid());
    const std::string login = account != nullptr ? to_utf8(account->pw_name) : std::to_string(getuid());
    return {.method = "local-account", .account = {.id = getuid(), .login = login}};
  }

  [[nodiscard]] system::GitRemote get_remote(Repo repo) const override {
    const auto& names = profile_.repositories;
    const std::array directories{&names.state, &names.database, &names.policy};
    return {.url = profile_.file.parent_path() / *directories.at(static_cast<std::size_t>(repo))};
  }
  system::GitRepository fetch_commit(Repo repo, const CommitId& /*commit*/) override {
    return open_repository(repo);
  }
  system::GitRepository get_working_repository(Repo repo) override { return open_repository(repo); }
  void create_ref(Repo repo, const std::string& ref, const CommitId& commit) override {
    create_immutable_ref(open_repository(repo), ref, commit);
  }

  std::string get_archive_name(const Source& /*source*/, bool /*is_offline*/) override {
    return open_archive().get_path().filename();
  }

  void archive_source(const Source& source, const ArchivedSource& archived) override {
    if (find_archived_commit(archived) == archived.commit) return;
    if (source.is_stored) {
      open_archive().copy_commit(open_repository(Repo::state), archived.commit);
    } else {
      fetch_remote_commit(open_archive(), get_source_remote(profile_, source.ref.repository), archived.commit,
                          FetchDepth::full);
    }
    create_immutable_ref(open_archive(), archived.ref, archived.commit);
  }
  std::optional<CommitId> find_archived_commit(const ArchivedSource& archived) override {
    return open_archive().resolve_commit(archived.ref);
  }
  std::optional<std::string> star_repository(const Source& /*source*/) override { return std::nullopt; }

  PullRequest open_pull_request(const std::string& branch, const std::string& /*title*/,
                                const std::string& /*body*/) override {
    while (true) {
      if (auto found = find_pull_request(branch, PullRequest::State::open)) return *found;
      const auto head = open_database().resolve_commit(get_branch_ref(branch));
      if (!head || is_in_main(*head))
        throw make_retryable_error("registry.contended", branch + " changed as it was proposed",
                                   "run the command again");
      static_cast<void>(
          open_database().move_ref(get_pull_ref(find_last_pull_number() + 1), std::nullopt, head));
    }
  }

  std::optional<PullRequest> find_pull_request(const std::string& branch, PullRequest::State state) override {
    // A request is numbered just after its branch is made, so it is among the newest.
    constexpr std::uint64_t kMaxSearchedCount = 100;
    const auto head = open_database().resolve_commit(get_branch_ref(branch));
    const std::uint64_t last = head ? find_last_pull_number() : 0;
    for (std::uint64_t number = last; number > last - std::min(last, kMaxSearchedCount); --number) {
      if (open_database().resolve_commit(get_pull_ref(number)) != head) continue;
      const PullRequest found = get_pull_request(number, branch);
      return found.state == state ? std::optional(found) : std::nullopt;
    }
    return std::nullopt;
  }

  PullRequest get_pull_request(std::uint64_t number, const std::string& branch) override {
    using State = PullRequest::State;
    const auto proposed = open_database().resolve_commit(get_pull_ref(number));
    if (!proposed)
      throw make_setup_error("registration.no_request", fmt::format("there is no pull request {}", number),
                             "check the number");
    const auto tip = open_database().resolve_commit(get_branch_ref(branch));
    PullRequest found{.number = number,
                      .branch = branch,
                      .head = *proposed,
                      .created_at = open_database().get_commit_time(*proposed),
                      .state = State::merged};
    if (is_in_main(*proposed)) return found;
    found.head = tip.value_or(*proposed);
    found.state = tip ? State::open : State::closed;
    return found;
  }

  std::map<std::string, system::BlobId> list_changed_blobs(const PullRequest& request) override {
    std::map<std::string, system::BlobId> blobs;
    for (const auto& difference : open_database().list_differences(request.head))
      blobs[difference.path] = difference.after.value_or(system::BlobId());
    return blobs;
  }

  // There is no second validator to wait for: the head is the change that `register` validated.
  MergeReadiness get_merge_readiness(const PullRequest& request) override {
    return can_apply(request, resolve_required_ref(open_database(), kMainBranch)) ? MergeReadiness::ready
                                                                                  : MergeReadiness::conflict;
  }
  void update_branch(const PullRequest& /*request*/) override {}

  bool merge_pull_request(const PullRequest& request, const std::string& title) override {
    const Directory lock = lock_branches();
    std::vector<system::GitFile> files;
    for (const auto& [path, blob] : list_changed_blobs(request))
      files.push_back({.path = RelativePath(path), .blob = blob});
    return open_database().resolve_commit(get_branch_ref(request.branch)) == request.head &&
           commit_on_main(open_database(), files, title,
                          [&](const CommitId& main) { return can_apply(request, main); });
  }

  void delete_branch(const std::string& branch) override {
    const Directory lock = lock_branches();
    if (const auto head = open_database().resolve_commit(get_branch_ref(branch)))
      static_cast<void>(open_database().move_ref(get_branch_ref(branch), head, std::nullopt));
  }

 private:
  const system::GitRepository& open_repository(Repo repo) {
    return opened_.try_emplace(repo, get_remote(repo).url).first->second;
  }
  const system::GitRepository& open_database() { return open_repository(Repo::database); }
  [[nodiscard]] system::GitRepository open_archive() const {
    return system::GitRepository(profile_.file.parent_path() /
                                 profile_.repositories.archive.value_or("archive.git"));
  }

  Directory lock_branches() {
    Directory directory(open_database().get_path() / "refs");
    if (flock(directory.get_descriptor().get(), LOCK_EX) != 0)
      throw make_os_error("lock", directory.get_path().native());
    return directory;
  }

  // Retries whenever another writer moves the main branch first. Returns false once `is_valid` rejects its
  // head.
  bool commit_on_main(const system::GitRepository& repository, std::span<const system::GitFile> files,
                      const std::string& message, const std::function<bool(const CommitId&)>& is_valid) {
    constexpr int kMaxAttempts = 1000;
    for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
      const CommitId head = resolve_required_ref(repository, kMainBranch);
      if (!is_valid(head)) return false;
      if (repository.move_ref(get_branch_ref(kMainBranch), head,
                              repository.create_commit(head, files, message, profile_.get_current_time(),
                                                       profile_.committer)))
        return true;
    }
    throw make_retryable_error("registry.contended",
                               fmt::format("the main branch of {} changed during each of {} commit attempts",
                                           repository.get_path().native(), kMaxAttempts),
                               "run the command again");
  }

  bool can_apply(const PullRequest& request, const CommitId& main) {
    return std::ranges::all_of(
        open_database().list_differences(request.head), [&](const system::GitDifference& difference) {
          return open_database().find_blob(main, RelativePath(difference.path)) == difference.before;
        });
  }

  // Later commits may alter the files that it altered, but never those that it added under entries/.
  bool is_in_main(const CommitId& head) {
    const CommitId main = resolve_required_ref(open_database(), kMainBranch);
    return std::ranges::any_of(
        open_database().list_differences(head), [&](const system::GitDifference& difference) {
          return difference.path.starts_with("entries/") &&
                 open_database().find_blob(main, RelativePath(difference.path)) == difference.after;
        });
  }

  // Numbers have no gaps, so the last is found in a few steps however many there are.
  std::uint64_t find_last_pull_number() {
    std::uint64_t last = 0;
    for (std::uint64_t step = 1U << 24; step > 0; step /= 2) {
      if (open_database().resolve_commit(get_pull_ref(last + step))) last += step;
    }
    return last;
  }

  Profile profile_;
  std::map<Repo, system::GitRepository> opened_;
};

}  // namespace

std::unique_ptr<Forge> open_local_forge(const Profile& profile) {
  return std::make_unique<LocalForge>(profile);
}

void create_local_forge(const Profile& profile, const Path& directory, const FileMap& state,
                        const FileMap& policy, const FileMap& database) {
  const auto create_repository = [&](const std::string& name, const FileMap& files) {
    const auto repository = system::GitRepository::create(directory / name);
    create_immutable_ref(repository, get_branch_ref(kMainBranch),
                         repository.create_commit(std::nullopt, repository.store(files), "Start the registry",
                                                  profile.get_current_time()));
    return repository.get_path();
  };
  const auto install_update_hook = [](const Path& repository) {
    create_directories(repository / "hooks");
    copy_file(get_product_root() / "policies/hooks/update", repository / "hooks/update");
  };
  create_repository(profile.repositories.policy, policy);
  install_update_hook(create_repository(profile.repositories.database, database));
  std::filesystem::permissions(create_repository(profile.repositories.state, state),
                               std::filesystem::perms::owner_all);
  install_update_hook(
      system::GitRepository::create(directory / profile.repositories.archive.value_or("archive.git"))
          .get_path());
}

}  // namespace referee::registry
