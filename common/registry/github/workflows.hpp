// The GitHub Actions workflows that verify and render submissions, in a registry's `submission` repository.
#pragma once

#include "core/tree/files.hpp"
#include "registry/github/api.hpp"
#include "registry/profile/repository.hpp"

namespace referee::registry {

struct FinishedRun {
  std::int64_t id = 0;
  std::string url;
  CommitId workflow_commit;
  bool succeeded = false;
  FileMap artifact;  // empty if a run that failed left none
};

// The contents of workflow-run.json for a run on GitHub.
struct HostedVerificationRun {
  int schema_version = 1;
  std::string repository;
  std::int64_t run_id = 0;
  std::string workflow_path;
  CommitId workflow_commit;
  std::string workflow_url;
  std::vector<GitHubJob> jobs;
  std::int64_t run_attempt = 0;
  std::string event;
  std::string status;
  std::string conclusion;
  std::string created_at;
  std::string updated_at;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("repository", repository),
                 JsonField("run_id", run_id), JsonField("workflow_path", workflow_path),
                 JsonField("workflow_commit", workflow_commit), JsonField("workflow_url", workflow_url),
                 JsonField("jobs", jobs), JsonField("run_attempt", run_attempt), JsonField("event", event),
                 JsonField("status", status), JsonField("conclusion", conclusion),
                 JsonField("created_at", created_at), JsonField("updated_at", updated_at))
};

// Downloads and unpacks the newest unexpired item of `artifacts`. Returns nullopt if there is none.
std::optional<FileMap> download_newest_artifact(GitHubApi& api, const std::string& repository,
                                                std::vector<GitHubArtifact> artifacts,
                                                const TreeLimits& limits);

class Workflows {
 public:
  explicit Workflows(const Profile& profile);

  // Throws unless `run_id` is a successful verification of submission `id`. Runs are fetched by id, because
  // anyone can start a run with the same name.
  HostedVerificationRun get_verification_run(std::int64_t run_id, const SubmissionId& id);
  // Returns a verification or preflight run with any conclusion, and its report artifact.
  FinishedRun get_reporting_run(std::int64_t run_id, const SubmissionId& id, bool is_preflight);
  FileMap download_artifact(std::int64_t run_id, const std::string& name);
  // Throws unless `workflow_commit` is an ancestor of main.
  void require_on_main(const CommitId& workflow_commit);
  // Dispatches the render workflow with `inputs`, and waits for it. The run's title names `repository` and
  // `commit`.
  FinishedRun run_renderer(std::string_view repository, std::string_view commit, Json inputs);

 private:
  GitHubWorkflowRun get_recorded_run(std::int64_t run_id, const std::string& title);
  std::int64_t dispatch_render(const Json& inputs, const std::string& title);
  std::vector<GitHubJob> list_jobs(std::int64_t run_id, std::int64_t attempt);
  [[nodiscard]] std::string get_run_path(std::int64_t run_id) const {
    return fmt::format("{}/actions/runs/{}", repository_path_, run_id);
  }

  const Profile& profile_;
  GitHubApi api_;
  std::string repository_;
  std::string repository_path_;
};

}  // namespace referee::registry
