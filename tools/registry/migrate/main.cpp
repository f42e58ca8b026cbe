#include <thread>
#include <utility>

#include "core/hash/sha256.hpp"
#include "registry/entry/migration.hpp"
#include "registry/state/registry.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "migrate",
    .summary =
        "Update the database's record schema for this release, through a pull request. Records and the "
        "operator's own changes to the schema are kept.",
    .example = "referee migrate --registry my-registry",
    .options = {{"--wait", "SECONDS", "How long to wait for the validation (default: 1800)"}},
};

constexpr std::string_view kTitle = "Accept the verdict regenerated";

// Returns the open pull request that replaces the file at `path` with `bytes`, and opens it if necessary.
PullRequest propose_schema(const Registry& registry, const Database& database, const std::string& path,
                           const std::string& bytes) {
  Forge& forge = registry.get_forge();
  // The name depends on the content, so that a rerun continues with the same branch.
  const std::string branch = fmt::format("migrate-{:.12}", compute_sha256(bytes).str());
  if (auto request = forge.find_pull_request(branch, PullRequest::State::open)) return *request;
  if (!forge.resolve_ref(Repo::database, get_branch_ref(branch))) {
    const Profile& profile = registry.get_profile();
    const system::GitRepository clone = forge.fetch_commit(Repo::database, database.commit);
    forge.create_ref(Repo::database, get_branch_ref(branch),
                     clone.create_commit(database.commit, clone.store(FileMap{{path, bytes}}),
                                         std::string(kTitle), profile.get_current_time(), profile.committer));
  }
  return forge.open_pull_request(branch, std::string(kTitle), "This changes no record.\n");
}

// Merges `request` once it is validated, if it makes exactly `expected_change`.
void merge_migration(const Registry& registry, PullRequest request,
                     const std::map<std::string, system::BlobId>& expected_change, double timeout_seconds) {
  Forge& forge = registry.get_forge();
  const Instant start = Instant::now();
  for (bool is_branch_updated = false;; request = forge.get_pull_request(request.number, request.branch)) {
    if (request.state == PullRequest::State::merged) return;
    const MergeReadiness readiness = forge.get_merge_readiness(request);
    if (readiness == MergeReadiness::conflict || readiness == MergeReadiness::invalid ||
        forge.list_changed_blobs(request) != expected_change)
      throw make_setup_error(
          "merge.conflict",
          fmt::format("pull request {} has a conflict, failed its validation or was altered", request.number),
          fmt::format("delete the branch {}, and run `referee migrate`", request.branch));
    if (readiness == MergeReadiness::ready && forge.merge_pull_request(request, std::string(kTitle))) return;
    if (readiness == MergeReadiness::behind && !std::exchange(is_branch_updated, true))
      forge.update_branch(request);
    const double delay_seconds = registry.get_profile().github.poll_seconds;
    if (Instant::now().get_seconds_since(start) + delay_seconds > timeout_seconds)
      throw make_retryable_error(
          "merge.pending", fmt::format("pull request {} is not validated and clean yet", request.number),
          "run the command again later");
    std::this_thread::sleep_for(std::chrono::duration<double>(delay_seconds));
  }
}

// Returns false if the database needs no migration.
bool migrate_database(const Registry& registry, double timeout_seconds) {
  const Database database = registry.open_database();
  const std::string path(database.format.entry_schema);
  Json schema = database.read_document(path);
  if (&database.format != &get_native_format() || !migrate_entry_schema(schema)) return false;
  registry.get_profile().require_writes_allowed();
  const std::string bytes = write_json(schema);
  const PullRequest request = propose_schema(registry, database, path, bytes);
  merge_migration(registry, request, {{path, system::compute_blob_id(bytes)}}, timeout_seconds);
  Forge& forge = registry.get_forge();
  if (forge.resolve_ref(Repo::database, get_branch_ref(request.branch))) forge.delete_branch(request.branch);
  return true;
}

ExitCode run(const Args& args) {
  constexpr std::uint64_t kDefaultTimeoutSeconds = 1800;
  const bool is_migrated =
      migrate_database(Registry(args), static_cast<double>(args.get_count("--wait", kDefaultTimeoutSeconds)));
  args.print_result(Json::make_object({{"status", is_migrated ? "migrated" : "current"}}),
                    is_migrated ? "The database now accepts the verdict `regenerated`.\n"
                                : "The database needs no migration.\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
