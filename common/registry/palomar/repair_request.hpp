// submissions/ID/repair.json: the values that a submitter requests for formalization.yaml, and the progress
// of that repair.
#pragma once

#include "registry/submission/submission.hpp"

namespace referee::registry {

struct RepairRequest {
  struct Target {
    std::string repository;
    CommitId commit;
    RelativePath formalization_path;
    REFEREE_RECORD(JsonField("repository", repository), JsonField("commit", commit),
                   JsonField("formalization_path", formalization_path))
  };
  struct Edit {
    std::string field;
    Json value;
    REFEREE_RECORD(JsonField("field", field), JsonField("value", value))
  };

  std::int64_t schema_version = 0;  // the profile
  SubmissionId submission_id;
  std::string revision;
  Instant requested_at;
  Digest failure_digest;
  Target source;
  std::vector<Edit> edits;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("submission_id", submission_id),
                 JsonField("revision", revision), JsonField("requested_at", requested_at),
                 JsonField("failure_digest", failure_digest), JsonField("source", source),
                 JsonField("edits", edits))
};

namespace repair_status {
inline constexpr std::string_view kQueued = "queued";
inline constexpr std::string_view kPullRequestOpen = "pr-open";
inline constexpr std::string_view kMerged = "merged";
inline constexpr std::string_view kClosed = "closed";
inline constexpr std::string_view kNeedsInput = "needs-input";
inline constexpr std::string_view kFailed = "failed";
}  // namespace repair_status

// The fields that repair-queue writes. They are read leniently, so that a malformed request can be marked as
// failed.
struct RepairProgress {
  std::optional<std::string> status;
  std::string explanation;
  std::string patch;
  std::int64_t attempt_count = 0;
  std::optional<Instant> retry_after;
  std::optional<std::int64_t> pr_number;
  std::optional<std::string> pr_url;
  std::string fork_repository;
  std::string branch;
  Json candidate_commit;
  std::optional<std::string> merge_commit_sha;
  std::optional<Instant> updated_at;
  REFEREE_RECORD(JsonField("status", status), JsonField("explanation", explanation),
                 JsonField("patch", patch), JsonField("attempts", attempt_count),
                 JsonField("retry_after", retry_after), JsonField("pr_number", pr_number),
                 JsonField("pr_url", pr_url), JsonField("fork_repository", fork_repository),
                 JsonField("branch", branch), JsonField("candidate_commit", candidate_commit),
                 JsonField("merge_commit_sha", merge_commit_sha), JsonField("updated_at", updated_at))

  [[nodiscard]] bool has_ended() const;
};
// Either all of repair.json, or only the fields to be merged into it.
using RepairDocument = JsonDocument<RepairProgress>;

// Throws if `document` is malformed, exceeds its profile or is not the revision that `submission` names.
RepairRequest parse_repair_request(const Json& document, const Submission& submission);

// Returns a document with only `status` and `explanation`.
RepairDocument make_repair_outcome(std::string_view status, std::string_view explanation);

}  // namespace referee::registry
