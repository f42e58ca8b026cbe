#include "registry/state/intake.hpp"
#include "registry/github/api.hpp"

namespace referee::registry {
namespace {

CommitId commit_intake_files(const Registry& registry, const system::GitRepository& state,
                             std::span<const system::GitFile> files, const std::string& message, Instant time,
                             const std::string& ref) {
  const CommitId commit = state.create_commit(std::nullopt, files, message, time);
  registry.get_forge().create_ref(Repo::state, "refs/intake/" + ref, commit);
  return commit;
}

}  // namespace

void require_native_intake(const Registry& registry) {
  if (registry.get_profile().format == FormatKind::palomar) {
    throw make_setup_error(
        "registry.foreign_intake",
        fmt::format(
            "{} has the format `palomar`, whose own server handles submissions, consent and withdrawals",
            registry.get_name()),
        "use the submission's status page");
  }
  registry.get_profile().require_writes_allowed();
}

void require_private_state(const Profile& profile) {
  if (profile.forge != ForgeKind::github ||
      GitHubApi(profile, "token")
              .fetch_resource<GitHubRepository>("/repos/" + profile.repositories.state)
              .visibility == "private")
    return;
  throw make_setup_error("registry.not_private", profile.repositories.state + " is not private",
                         "make it private in its settings");
}

CommitId store_source(const Registry& registry, const SubmissionId& id, const Tree& source) {
  const system::GitRepository state = registry.get_forge().get_working_repository(Repo::state);
  std::vector<system::GitFile> files;
  for (const auto& file : source.get_inventory().files)
    files.push_back({file.path, state.store(source.read_file(file)), file.executable});
  // The commit has a fixed author and date, so it reveals nothing about the submitter, and equal files give
  // equal ids.
  return commit_intake_files(registry, state, files, "Submitted source", Instant(), id.str() + "/source");
}

JsonDocument<RunReference> store_run(const Registry& registry, const SubmissionId& id,
                                     const FileMap& artifact, Instant finished_at) {
  const system::GitRepository state = registry.get_forge().get_working_repository(Repo::state);
  const CommitId commit =
      commit_intake_files(registry, state, state.store(artifact), "Verify submission " + id.str(),
                          finished_at, id.str() + "/run");
  return JsonDocument<RunReference>(Json::make_object({{"id", commit},
                                                       {"status", "completed"},
                                                       {"conclusion", "success"},
                                                       {"url", "urn:referee:run:" + commit.str()}}));
}

FileMap load_stored_run(const Registry& registry, const RunReference& run) {
  const auto commit = from_json<CommitId>(run.id, "the submission's run");
  const system::GitRepository state = registry.get_forge().fetch_commit(Repo::state, commit);
  FileMap artifact;
  for (const auto& file : state.list_differences(commit)) {
    if (file.after) artifact[file.path] = state.read_blob(*file.after);
  }
  artifact[std::string(review::VerificationRun::kFile)] = write_json(Json::make_object(
      {{"schema_version", 1}, {"forge", "local"}, {"run_id", commit}, {"workflow_url", to_json(run.url)}}));
  return artifact;
}

}  // namespace referee::registry
