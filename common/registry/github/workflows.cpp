#include "registry/github/workflows.hpp"

#include <algorithm>
#include <set>

#include "core/archives/zip.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/cli/tool.hpp"
#include "core/hash/sha256.hpp"

namespace referee::registry {
namespace {

constexpr TreeLimits kArtifactLimits{.max_bytes = std::uint64_t{128} << 20, .max_files = 8000};

struct JobAttempt {
  std::optional<std::int64_t> run_attempt;
  REFEREE_RECORD(JsonField("run_attempt", run_attempt))
};

struct DispatchResponse {
  std::optional<std::int64_t> workflow_run_id;
  REFEREE_RECORD(JsonField("workflow_run_id", workflow_run_id))
};

struct WorkflowRunPage {
  std::vector<GitHubWorkflowRun> workflow_runs;
  REFEREE_RECORD(JsonField("workflow_runs", workflow_runs))
};

void require_trusted_run(bool condition, std::int64_t run_id, std::string_view reason) {
  if (!condition)
    throw make_setup_error("mechanical.untrusted_run",
                           fmt::format("run {} cannot be trusted: {}", run_id, reason),
                           "have the workflow run again");
}

void require_run_field(const GitHubWorkflowRun& run, std::int64_t run_id,
                       std::string GitHubWorkflowRun::* member, std::string_view expected) {
  require_trusted_run(run.*member == expected, run_id,
                      fmt::format(R"(its `{}` is "{}", not "{}")", get_json_key(member),
                                  truncate_utf8(run.*member, 200), expected));
}

// Requires that `run` has `title` and ran the file `workflow` of the main branch. Returns the file's commit.
CommitId require_run_origin(const GitHubWorkflowRun& run, std::int64_t run_id, const std::string& title,
                            const std::string& workflow) {
  require_run_field(run, run_id, &GitHubWorkflowRun::display_title, title);
  require_run_field(run, run_id, &GitHubWorkflowRun::path, ".github/workflows/" + workflow);
  require_run_field(run, run_id, &GitHubWorkflowRun::head_branch, kMainBranch);
  require_trusted_run(
      CommitId::parse(run.head_sha).has_value(), run_id,
      fmt::format("its `head_sha` \"{}\" is not a commit id", truncate_utf8(run.head_sha, 200)));
  return CommitId(run.head_sha);
}

}  // namespace

Workflows::Workflows(const Profile& profile)
    : profile_(profile),
      api_(profile, "token"),
      repository_(profile.repositories.submission.value_or("")),
      repository_path_("/repos/" + repository_) {
  if (repository_.empty()) {
    throw make_setup_error(
        "registry.no_workflows",
        fmt::format("this command needs a workflow, and {} has no `repositories.submission`",
                    profile.file.native()),
        "name one in the profile; for a render, --render-result also serves");
  }
}

std::vector<GitHubJob> Workflows::list_jobs(std::int64_t run_id, std::int64_t attempt) {
  std::vector<GitHubJob> jobs;
  std::set<std::int64_t> ids;
  for (const auto& item :
       api_.list_resources<JsonDocument<JobAttempt>>(get_run_path(run_id) + "/jobs", "jobs")) {
    const GitHubJob& job = jobs.emplace_back(read_lenient<GitHubJob>(item.get_json()));
    const std::int64_t job_id = job.id.value_or(0);
    require_trusted_run(item->run_attempt == attempt, run_id,
                        fmt::format("its job {} is not from attempt {}", job_id, attempt));
    require_trusted_run(job_id > 0 && ids.insert(job_id).second, run_id,
                        fmt::format("its job id {} is invalid or repeated", job_id));
    require_trusted_run(
        job.status == "completed" && (job.conclusion == "success" || job.conclusion == "skipped"), run_id,
        fmt::format("its job {} has status `{}` and conclusion `{}`", job_id, job.status, job.conclusion));
  }
  require_trusted_run(!jobs.empty(), run_id, "it has no job");
  return jobs;
}

GitHubWorkflowRun Workflows::get_recorded_run(std::int64_t run_id, const std::string& title) {
  auto run = api_.fetch_resource<GitHubWorkflowRun>(get_run_path(run_id));
  require_trusted_run(run.id == run_id, run_id, fmt::format("its `id` is {}", run.id.value_or(0)));
  require_run_field(run, run_id, &GitHubWorkflowRun::name, title);
  require_run_origin(run, run_id, title, profile_.github.verify_workflow);
  require_run_field(run, run_id, &GitHubWorkflowRun::event, "workflow_dispatch");
  require_run_field(run, run_id, &GitHubWorkflowRun::status, "completed");
  require_run_field(run, run_id, &GitHubWorkflowRun::html_url,
                    fmt::format("{}/{}/actions/runs/{}", profile_.github.web_url, repository_, run_id));
  return run;
}

FinishedRun Workflows::get_reporting_run(std::int64_t run_id, const SubmissionId& id, bool is_preflight) {
  const GitHubWorkflowRun run =
      get_recorded_run(run_id, fmt::format("{} submission {}", is_preflight ? "Preflight" : "Verify", id));
  const CommitId workflow_commit(run.head_sha);
  require_on_main(workflow_commit);
  return {
      run_id, run.html_url, workflow_commit, run.conclusion == "success",
      download_artifact(run_id, fmt::format("{}-report-{}", is_preflight ? "preflight" : "mechanical", id))};
}

HostedVerificationRun Workflows::get_verification_run(std::int64_t run_id, const SubmissionId& id) {
  const GitHubWorkflowRun run = get_recorded_run(run_id, "Verify submission " + id.str());
  require_run_field(run, run_id, &GitHubWorkflowRun::conclusion, "success");
  const std::int64_t attempt = run.run_attempt.value_or(0);
  require_trusted_run(attempt >= 1 && !run.created_at.empty() && !run.updated_at.empty(), run_id,
                      "it lacks `run_attempt`, `created_at` or `updated_at`");
  return {.repository = repository_,
          .run_id = run_id,
          .workflow_path = run.path,
          .workflow_commit = CommitId(run.head_sha),
          .workflow_url = run.html_url,
          .jobs = list_jobs(run_id, attempt),
          .run_attempt = attempt,
          .event = run.event,
          .status = run.status,
          .conclusion = run.conclusion,
          .created_at = run.created_at,
          .updated_at = run.updated_at};
}

std::optional<FileMap> download_newest_artifact(GitHubApi& api, const std::string& repository,
                                                std::vector<GitHubArtifact> artifacts,
                                                const TreeLimits& limits) {
  std::erase_if(artifacts, [](const GitHubArtifact& artifact) { return artifact.expired; });
  const auto newest = std::ranges::max_element(artifacts, {}, [](const GitHubArtifact& artifact) {
    return std::pair(artifact.created_at, artifact.id);
  });
  if (newest == artifacts.end()) return std::nullopt;
  const ApiResponse response = api.send_request(
      "GET", fmt::format("/repos/{}/actions/artifacts/{}/zip", repository, newest->id.value_or(0)));
  if (response.status == 410) return std::nullopt;
  if (!response.is_success()) throw response.make_error();
  if (!newest->digest.empty() && newest->digest != "sha256:" + compute_sha256(response.body).str())
    throw make_retryable_error(
        "mechanical.damaged_artifact",
        fmt::format("the download of {} does not have the digest {}", newest->name, newest->digest),
        "run the command again");
  return unzip(response.body, "the artifact " + newest->name, limits);
}

FileMap Workflows::download_artifact(std::int64_t run_id, const std::string& name) {
  auto found = api_.list_resources<GitHubArtifact>(get_run_path(run_id) + "/artifacts", "artifacts");
  std::erase_if(found, [&](const GitHubArtifact& artifact) { return artifact.name != name; });
  if (auto files = download_newest_artifact(api_, repository_, std::move(found), kArtifactLimits))
    return std::move(*files);
  throw make_setup_error("mechanical.no_artifact",
                         fmt::format("run {} has no artifact {}, or it has expired", run_id, name),
                         "have the workflow run again");
}

void Workflows::require_on_main(const CommitId& workflow_commit) {
  const auto comparison = api_.fetch_resource<GitHubComparison>(
      fmt::format("{}/compare/{}...main?per_page=1", repository_path_, workflow_commit));
  if (comparison.is_base_ancestor()) return;
  throw make_setup_error("mechanical.untrusted_run",
                         fmt::format("the workflow's commit {} is not an ancestor of main", workflow_commit),
                         "have the workflow run again");
}

std::int64_t Workflows::dispatch_render(const Json& inputs, const std::string& title) {
  const std::string workflow =
      fmt::format("{}/actions/workflows/{}", repository_path_, profile_.github.render_workflow);
  const ApiResponse response = api_.send_request(
      "POST", workflow + "/dispatches",
      Json::make_object({{"ref", kMainBranch}, {"inputs", inputs}, {"return_run_details", true}}));
  auto run_id = read_lenient<DispatchResponse>(response.parse_body()).workflow_run_id;
  // An older server does not return the id of the run that it started.
  const auto is_listed = [&] {
    const auto page =
        api_.fetch_resource<WorkflowRunPage>(workflow + "/runs?event=workflow_dispatch&per_page=30");
    for (const auto& run : page.workflow_runs) {
      if (run.display_title == title) run_id = run.id;
    }
    return run_id.has_value();
  };
  if (run_id || api_.wait_until(is_listed)) return run_id.value_or(0);
  throw make_retryable_error(
      "render.not_started",
      fmt::format("{} has no run with the title `{}`", profile_.github.render_workflow, title),
      "run the command again");
}

FinishedRun Workflows::run_renderer(std::string_view repository, std::string_view commit, Json inputs) {
  constexpr double kPollIntervalsPerCheck = 3;
  constexpr int kMaxChecks = 1440;  // six hours at the default poll interval
  const std::string request_id = compute_sha256(make_random_name(32)).str().substr(0, 32);
  inputs.set("request_id", request_id);
  const std::string title = fmt::format("Render {}@{} [{}]", repository, commit, request_id);
  const std::int64_t run_id = dispatch_render(inputs, title);
  log_message(fmt::format("waiting for the renderer: {}/{}/actions/runs/{}", profile_.github.web_url,
                          repository_, run_id));

  GitHubWorkflowRun run;
  for (int check_count = 0;; ++check_count) {
    run = api_.find_resource<GitHubWorkflowRun>(get_run_path(run_id)).value_or(GitHubWorkflowRun{});
    if (run.status == "completed") break;
    if (check_count == kMaxChecks)
      throw make_retryable_error("render.not_finished",
                                 fmt::format("the renderer's run {} has not finished", run_id),
                                 "run the command again");
    api_.sleep_poll_intervals(kPollIntervalsPerCheck);
  }
  const CommitId workflow_commit = require_run_origin(run, run_id, title, profile_.github.render_workflow);
  FinishedRun finished{run_id, run.html_url, workflow_commit, run.conclusion == "success"};
  try {
    finished.artifact = download_artifact(run_id, "challenge-render-" + request_id);
  } catch (const Error& error) {
    if (finished.succeeded || error.code != "mechanical.no_artifact") throw;
  }
  return finished;
}

}  // namespace referee::registry
