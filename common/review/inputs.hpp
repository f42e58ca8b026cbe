// The input files of a review packet, which are written before the first pass.
#pragma once

#include "core/base/instant.hpp"
#include "core/tree/files.hpp"
#include "core/tree/source_ref.hpp"
#include "llm/providers/engine_config.hpp"
#include "llm/providers/secrets.hpp"
#include "llm/providers/usage_limits.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::review {

// The submission's fields that prompts may contain. They exclude the submitter's identity.
struct SubmissionSummary {
  static constexpr std::string_view kFile = "submission.json";

  SubmissionId submission_id;
  std::string repository;
  CommitId commit;
  Json authorization;
  std::optional<std::string> existing_id;
  std::optional<std::string> notes_for_the_reviewer;
  REFEREE_RECORD(JsonField("submission_id", submission_id), JsonField("repository", repository),
                 JsonField("commit", commit), JsonField("authorization", authorization),
                 JsonField("existing_id", existing_id),
                 JsonField("notes_for_the_reviewer", notes_for_the_reviewer))
};

// The fields that the mechanical reports of studies and of proofs have in common.
struct MechanicalReport {
  static constexpr std::string_view kFile = "mechanical-report.json";

  struct SubmissionInfo {
    SubmissionId submission_id;
    Json authorization;
    REFEREE_RECORD(JsonField("submission_id", submission_id), JsonField("authorization", authorization))
  };
  struct Source {
    std::string repository;
    CommitId commit;
    std::optional<Digest> tree_sha256;
    std::optional<RelativePath> project_path;
    REFEREE_RECORD(JsonField("repository", repository), JsonField("commit", commit),
                   JsonField("tree_sha256", tree_sha256), JsonField("project_path", project_path))
  };

  int schema_version = 1;
  SubmissionInfo submission;
  Source source;
  std::optional<std::string> existing_id;
  Instant checked_at;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("submission", submission),
                 JsonField("source", source), JsonField("existing_id", existing_id),
                 JsonField("checked_at", checked_at))
};

// The workflow run that wrote the mechanical report.
struct VerificationRun {
  static constexpr std::string_view kFile = "workflow-run.json";

  std::string workflow_url;
  REFEREE_RECORD(JsonField("workflow_url", workflow_url))
};

// Returns the one-line files that record the URL and digests of the verification. `report` and `run` are the
// contents of mechanical-report.json and workflow-run.json.
FileMap make_evidence_digest_files(const std::string& report, const std::string& run);

// The settings of a review, which open-review writes.
struct ReviewRequest {
  static constexpr std::string_view kFile = "request.json";

  SubmissionId submission_id;
  std::string registry;
  std::string policy_ref;
  CommitId policy_commit;
  RelativePath rubric;
  llm::EngineConfig engine;
  int round = 0;  // incremented by `run --again`; answers from earlier rounds are not reused
  system::SandboxLimits sandbox_limits;
  llm::UsageLimits usage_limits;
  std::optional<std::string> render_result;  // directory of an existing render to reuse
  // Copied from the registry's profile, so that a pass needs no access to the registry.
  std::vector<llm::ResearchGrant> research;
  llm::VariableNames variables;
  REFEREE_RECORD(JsonField("submission_id", submission_id), JsonField("registry", registry),
                 JsonField("policy_ref", policy_ref), JsonField("policy_commit", policy_commit),
                 JsonField("rubric", rubric), JsonField("engine", engine), JsonField("round", round),
                 JsonField("limits", sandbox_limits), JsonField("ceilings", usage_limits),
                 JsonField("render_result", render_result), JsonField("research", research),
                 JsonField("variables", variables))

  // See provenance/packet/local_paths.hpp.
  void visit_local_paths(const auto& visit) {
    visit("registry", registry);
    if (render_result) visit("render-result", *render_result);
    for (auto& argument : engine.command) visit("command", argument);
  }

  // Returns the `referee run` command line that resumes this review.
  [[nodiscard]] std::string format_resume_command() const;
  // Returns whether a grant in `research` lets this engine search the web in `step`.
  [[nodiscard]] bool allows_research(std::string_view step) const;
};

// The digests of the inputs and the output of render-check.
struct RenderReceipt {
  static constexpr std::string_view kFile = "render.json";
  // Contains bundle/ and, for a hosted render, the workflow's report.
  static constexpr std::string_view kBundleDirectory = "render-result";

  CommitId source_commit;
  Digest mechanical_report_sha256;
  Digest artifact_tree_sha256;
  RelativePath entrypoint;
  std::uint64_t anchor_count = 0;
  // Set only for a proof. The two commits are set only if a hosted workflow made the render.
  std::optional<CommitId> renderer_commit;
  std::optional<CommitId> verso_commit;
  std::optional<Digest> challenge_sha256;
  std::optional<Digest> declarations_sha256;
  REFEREE_RECORD(JsonField("source_commit", source_commit),
                 JsonField("mechanical_report_sha256", mechanical_report_sha256),
                 JsonField("artifact_tree_sha256", artifact_tree_sha256), JsonField("entrypoint", entrypoint),
                 JsonField("anchors", anchor_count), JsonField("renderer_commit", renderer_commit),
                 JsonField("verso_commit", verso_commit), JsonField("challenge_sha256", challenge_sha256),
                 JsonField("declarations_sha256", declarations_sha256))
};

}  // namespace referee::review
