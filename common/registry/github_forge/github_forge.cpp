#include "registry/github_forge/github_forge.hpp"
#include <sys/file.h>

#include <algorithm>

#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "core/cli/tool.hpp"
#include "core/hash/sha256.hpp"
#include "registry/forge/sources.hpp"
#include "registry/github_forge/github_archive.hpp"
#include "system/http/encoding.hpp"

namespace referee::registry {
namespace {

constexpr std::string_view kBranchPrefix = "refs/heads/";

struct FileContents {
  std::string content;  // base64; empty for a file over 1 MB
  std::string sha;
  REFEREE_RECORD(JsonField("content", content), JsonField("sha", sha))
};

struct WrittenContents {
  GitHubObject content;
  REFEREE_RECORD(JsonField("content", content))
};

struct ChangedFile {
  std::string filename;
  std::string previous_filename;
  std::string status;
  std::optional<system::BlobId> sha;
  REFEREE_RECORD(JsonField("filename", filename), JsonField("previous_filename", previous_filename),
                 JsonField("status", status), JsonField("sha", sha))
};

struct MergeResponse {
  bool merged = false;
  REFEREE_RECORD(JsonField("merged", merged))
};

class GitHubForge : public Forge {
 public:
  GitHubForge(Profile profile, Path cache_directory)
      : profile_(std::move(profile)),
        cache_directory_(std::move(cache_directory)),
        api_(profile_, "token"),
        archive_(profile_) {}

  std::optional<CommitId> resolve_ref(Repo repo, std::string_view ref) override {
    const bool is_branch = ref.starts_with(kBranchPrefix);
    const std::string name = system::percent_encode(is_branch ? ref.substr(kBranchPrefix.size()) : ref, "/");
    const ApiResponse response = api_.send_request(
        "GET",
        fmt::format("{}/{}/{}", get_repository_path(repo), is_branch ? "git/ref/heads" : "commits", name));
    if (response.status == 404 || (response.status == 422 && !is_branch))
      return confirm_absent<CommitId>(repo);
    const Json body = response.parse_body();
    readable_repositories_.insert(repo);
    return is_branch ? from_json<GitHubRef>(body, response.request_line).object.sha
                     : from_json<GitHubObject>(body, response.request_line).sha;
  }

  std::optional<StoredFile> read_file_at(Repo repo, std::string_view ref, const RelativePath& path) override {
    auto found = read_contents(repo, fmt::format("{}?ref={}", get_contents_path(repo, path), ref));
    // A read may lag behind this process's write.
    const auto cached_write = cached_writes_.find(path.str());
    if (repo == Repo::state && cached_write != cached_writes_.end() &&
        std::ranges::contains(cached_write->second.replaced,
                              found ? std::optional(found->revision) : std::nullopt))
      return cached_write->second.file;
    return found;
  }

  bool write_state(std::span<const StateWrite> writes, const std::string& message) override {
    return std::ranges::all_of(writes, [&](const StateWrite& write) {
      Json body = Json::make_object({{"message", message}, {"content", to_base64(write.bytes)}});
      if (write.expected) body.set("sha", *write.expected);
      const ApiResponse response = api_.send_request("PUT", get_contents_path(Repo::state, write.path), body);
      // 409 also results from a concurrent write to another file. 422 means that the file exists.
      if (response.status == 409 || (response.status == 422 && !write.expected)) {
        cached_writes_.erase(write.path.str());
        api_.sleep_poll_intervals(0.1);
        return false;
      }
      CachedWrite& cached_write = cached_writes_[write.path.str()];
      cached_write.file = {
          write.bytes, from_json<WrittenContents>(response.parse_body(), response.request_line).content.sha};
      cached_write.replaced.push_back(write.expected);
      return true;
    });
  }

  // All that is known of a submitter is that their token can write to the registry.
  Principal get_principal() override {
    const auto user = api_.fetch_resource<GitHubUser>("/user");
    return {.method = "registry-token", .account = {.id = user.id, .login = user.login}};
  }

  [[nodiscard]] system::GitRemote get_remote(Repo repo) const override {
    return {fmt::format("{}/{}.git", profile_.github.git_url, get_repository_name(repo)), api_.get_token()};
  }

  system::GitRepository get_working_repository(Repo repo) override {
    return open_clone(repo, repo == Repo::database);
  }

  system::GitRepository fetch_commit(Repo repo, const CommitId& commit) override {
    system::GitRepository clone = get_working_repository(repo);
    // GitHub can reject a push from a shallow clone as a change of workflows, and a push that does not know
    // the remote's main would send everything. So the database's clone has all commits and trees, and no
    // files.
    if (repo == Repo::database)
      return fetch_into_clone(
          clone, repo,
          {"--filter=blob:none", "origin", fmt::format("+{}:refs/latest", get_branch_ref(kMainBranch))});
    return clone.has_object(commit) ? clone
                                    : fetch_into_clone(clone, repo,
                                                       {"--depth=1", get_remote(repo).url,
                                                        fmt::format("+{}:refs/latest", commit)});
  }

  system::GitRepository fetch_state_trees(const CommitId& commit) override {
    system::GitRepository clone = open_clone(Repo::state, true);
    return clone.has_object(commit) ? clone
                                    : fetch_into_clone(clone, Repo::state,
                                                       {"--depth=1", "--filter=blob:none", "origin",
                                                        fmt::format("+{}:refs/latest", commit)});
  }

  void fetch_state_blobs(const system::GitRepository& repository, const CommitId& commit,
                         std::span<const RelativePath> paths) override {
    std::string missing_blob_ids;
    for (const auto& path : paths) {
      if (const auto blob = repository.find_blob(commit, path); blob && !repository.has_object(*blob))
        missing_blob_ids += blob->str() + '\n';
    }
    if (!missing_blob_ids.empty())
      fetch_into_clone(repository, Repo::state, {"--filter=blob:none", "--stdin", "origin"},
                       missing_blob_ids);
  }

  void create_ref(Repo repo, const std::string& ref, const CommitId& commit) override {
    // The empty lease forces nothing: it makes the push fail if the ref exists, even as an ancestor.
    system::run_git(get_working_repository(repo).get_path(), get_remote(repo),
                    {"push", "--quiet", "--no-thin", fmt::format("--force-with-lease={}:", ref),
                     get_remote(repo).url, fmt::format("{}:{}", commit, ref)});
  }

  std::string get_archive_name(const Source& source, bool is_offline) override {
    return archive_.get_archive_name(source, is_offline);
  }
  void prepare_archive(const Source& source, const ArchivedSource& archived) override {
    archive_.prepare_archive(source, archived.archive);
  }
  void archive_source(const Source& source, const ArchivedSource& archived) override {
    archive_.archive_source(source, archived, [&](const Source& current, FetchDepth depth) {
      return fetch_source(*this, profile_, current, cache_directory_, depth);
    });
  }
  std::optional<CommitId> find_archived_commit(const ArchivedSource& archived) override {
    return archive_.find_archived_commit(archived);
  }
  std::optional<std::string> star_repository(const Source& source) override {
    return archive_.is_forked(source) ? std::optional(archive_.star_repository(source.ref.repository))
                                      : std::nullopt;
  }

  PullRequest open_pull_request(const std::string& branch, const std::string& title,
                                const std::string& body) override {
    const ApiResponse response = api_.send_request(
        "POST", get_pulls_path(),
        Json::make_object({{"title", title}, {"head", branch}, {"base", kMainBranch}, {"body", body}}));
    // 422 is a request that already exists as well as one that is malformed.
    const auto existing =
        response.status == 422 ? find_pull_request(branch, PullRequest::State::open) : std::nullopt;
    return existing ? *existing
                    : to_pull_request(read_lenient<GitHubPullRequest>(response.parse_body()), branch);
  }

  std::optional<PullRequest> find_pull_request(const std::string& branch, PullRequest::State state) override {
    const std::string_view owner = split(get_repository_name(Repo::database), '/').front();
    const std::string_view filter = state == PullRequest::State::open ? "open" : "all";
    for (const auto& candidate : api_.list_resources<GitHubPullRequest>(
             fmt::format("{}?state={}&head={}:{}", get_pulls_path(), filter, owner, branch))) {
      if (is_from_database_branch(candidate, branch) && to_pull_request(candidate, branch).state == state)
        return to_pull_request(candidate, branch);
    }
    return std::nullopt;
  }

  PullRequest get_pull_request(std::uint64_t number, const std::string& branch) override {
    return to_pull_request(
        api_.fetch_resource<GitHubPullRequest>(fmt::format("{}/{}", get_pulls_path(), number)), branch);
  }

  std::map<std::string, system::BlobId> list_changed_blobs(const PullRequest& request) override {
    std::map<std::string, system::BlobId> blobs;
    for (const auto& file :
         api_.list_resources<ChangedFile>(fmt::format("{}/{}/files", get_pulls_path(), request.number))) {
      blobs[file.filename] =
          file.status == "removed" ? system::BlobId() : file.sha.value_or(system::BlobId());
      if (file.status == "renamed") blobs.try_emplace(file.previous_filename);
    }
    return blobs;
  }

  // With no required checks GitHub says `clean` before any has started, so the validation is looked up.
  MergeReadiness get_merge_readiness(const PullRequest& request) override {
    if (request.mergeable_state == "dirty") return MergeReadiness::conflict;
    if (request.mergeable_state == "behind") return MergeReadiness::behind;
    auto runs = api_.list_resources<GitHubWorkflowRun>(
        fmt::format("{}/actions/workflows/{}/runs?event=pull_request&head_sha={}",
                    get_repository_path(Repo::database), profile_.github.validate_workflow, request.head),
        "workflow_runs");
    std::erase_if(runs, [&](const GitHubWorkflowRun& run) {
      return run.head_sha != request.head.str() || run.event != "pull_request";
    });
    const auto newest = std::ranges::max_element(
        runs, {}, [](const GitHubWorkflowRun& run) { return std::pair(run.run_number, run.run_attempt); });
    if (newest == runs.end() || newest->status != "completed") return MergeReadiness::pending;
    if (newest->conclusion != "success") return MergeReadiness::invalid;
    return request.mergeable_state == "clean" ? MergeReadiness::ready : MergeReadiness::pending;
  }

  void update_branch(const PullRequest& request) override {
    const ApiResponse response =
        api_.send_request("PUT", fmt::format("{}/{}/update-branch", get_pulls_path(), request.number),
                          Json::make_object({{"expected_head_sha", request.head}}));
    if (!response.is_success() && response.status != 422) throw response.make_error();
  }

  bool merge_pull_request(const PullRequest& request, const std::string& title) override {
    const ApiResponse response = api_.send_request(
        "PUT", fmt::format("{}/{}/merge", get_pulls_path(), request.number),
        Json::make_object({{"sha", request.head}, {"merge_method", "squash"}, {"commit_title", title}}));
    if (response.status == 405) log_message("merge: GitHub says: " + response.make_error().evidence);
    return response.status != 405 && response.status != 409 &&
           read_lenient<MergeResponse>(response.parse_body()).merged;
  }

  void delete_branch(const std::string& branch) override {
    const ApiResponse response = api_.send_request(
        "DELETE", fmt::format("{}/git/{}", get_repository_path(Repo::database), get_branch_ref(branch)));
    if (!response.is_success() && resolve_ref(Repo::database, get_branch_ref(branch)))
      throw response.make_error();
  }

 private:
  struct CachedWrite {
    StoredFile file;
    std::vector<std::optional<system::BlobId>> replaced;
  };

  [[nodiscard]] system::GitRepository open_clone(Repo repo, bool is_partial) const {
    const Path path =
        prepare_cache_directory(cache_directory_) /
        fmt::format("{:.16}{}.git", compute_sha256(get_remote(repo).url).str(), is_partial ? "-partial" : "");
    if (!exists(path)) {
      const system::GitRepository temporary_clone = system::GitRepository::create_temporary(cache_directory_);
      if (is_partial) system::configure_promisor_remote(temporary_clone.get_path(), get_remote(repo));
      std::error_code ignored_error;
      rename(temporary_clone.get_path(), path, ignored_error);
    }
    return system::GitRepository(path);
  }

  system::GitRepository fetch_into_clone(const system::GitRepository& clone, Repo repo,
                                         std::vector<std::string> arguments,
                                         std::string_view object_ids = "") {
    const Directory lock(clone.get_path() / "objects");
    if (flock(lock.get_descriptor().get(), LOCK_EX) != 0)
      throw make_os_error("lock", clone.get_path().native());
    for (const auto* stale_lock : {"shallow.lock", "config.lock", "refs/latest.lock"})
      remove_tree(clone.get_path() / stale_lock);
    arguments.insert(arguments.begin(), {"fetch", "--quiet", "--no-tags", "--no-write-fetch-head"});
    system::run_git(clone.get_path(), get_remote(repo), arguments, object_ids);
    return system::GitRepository(clone.get_path());
  }

  [[nodiscard]] const std::string& get_repository_name(Repo repo) const {
    const auto& names = profile_.repositories;
    const std::string& name =
        *std::array{&names.state, &names.database, &names.policy}.at(static_cast<std::size_t>(repo));
    if (is_github_name(name)) return name;
    throw make_setup_error("registry.invalid", fmt::format("`{}` is not OWNER/NAME", name),
                           "correct `repositories` in " + profile_.file.native());
  }
  [[nodiscard]] std::string get_repository_path(Repo repo) const {
    return "/repos/" + get_repository_name(repo);
  }
  [[nodiscard]] std::string get_pulls_path() const { return get_repository_path(Repo::database) + "/pulls"; }
  [[nodiscard]] std::string get_contents_path(Repo repo, const RelativePath& path) const {
    return fmt::format("{}/contents/{}", get_repository_path(repo), system::percent_encode(path.str(), "/"));
  }

  // A 404 means absence only from a repository that the token has been seen to read.
  template <class T>
  std::optional<T> confirm_absent(Repo repo) {
    if (!readable_repositories_.contains(repo))
      api_.require_success("GET", fmt::format("{}/commits/{}", get_repository_path(repo), kMainBranch));
    readable_repositories_.insert(repo);
    return std::nullopt;
  }

  std::optional<StoredFile> read_contents(Repo repo, const std::string& path) {
    const auto found = api_.find_resource<FileContents>(path);
    if (!found) return confirm_absent<StoredFile>(repo);
    readable_repositories_.insert(repo);
    std::string bytes = from_base64(found->content);
    if (system::compute_blob_id(bytes).str() != found->sha) {
      ApiResponse raw = api_.send_request("GET", path, {}, GitHubApi::kRawMediaType);
      if (!raw.is_success()) throw raw.make_error();
      bytes = std::move(raw.body);
    }
    const system::BlobId revision = system::compute_blob_id(bytes);
    return StoredFile{std::move(bytes), revision};
  }

  [[nodiscard]] bool is_from_database_branch(const GitHubPullRequest& request,
                                             const std::string& branch) const {
    return request.head.ref == branch && request.base.ref == kMainBranch &&
           to_lower(request.head.repository.full_name) == to_lower(get_repository_name(Repo::database));
  }

  [[nodiscard]] PullRequest to_pull_request(const GitHubPullRequest& request,
                                            const std::string& branch) const {
    using enum PullRequest::State;
    const auto number = from_json<std::uint64_t>(request.number, "`number` of GitHub's pull request");
    if (!is_from_database_branch(request, branch)) {
      throw make_setup_error(
          "registration.foreign_request",
          fmt::format("pull request {} is not from the database's own {} to main", number, branch),
          "check the number");
    }
    const auto final_state = request.merged_at ? merged : closed;
    return {.number = number,
            .branch = branch,
            .head = from_json<CommitId>(request.head.sha, "`head.sha` of GitHub's pull request"),
            .created_at = from_json<Instant>(request.created_at, "`created_at` of GitHub's pull request"),
            .state = request.state == "open" ? open : final_state,
            .mergeable_state = request.mergeable_state,
            .url = request.html_url.value_or("")};
  }

  Profile profile_;
  Path cache_directory_;
  GitHubApi api_;
  GitHubArchive archive_;
  std::set<Repo> readable_repositories_;
  std::map<std::string, CachedWrite> cached_writes_;
};

}  // namespace

std::unique_ptr<Forge> open_github_forge(const Profile& profile, const Path& cache_directory) {
  return std::make_unique<GitHubForge>(profile, cache_directory);
}

}  // namespace referee::registry
