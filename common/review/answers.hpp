// The answer to each rubric step, and the review that combines the answers.
#pragma once

#include "review/inputs.hpp"

namespace referee::review {

enum class Severity : std::uint8_t { warning, error };
REFEREE_ENUM(Severity, "warning", "error")

enum class StepOutcome : std::uint8_t { neutral, warning, failure };
REFEREE_ENUM(StepOutcome, "neutral", "warning", "failure")

// `neutral` means that no blocking problem was found. It is the only outcome that can be registered.
enum class ReviewOutcome : std::uint8_t { neutral, revision_required, rejected };
REFEREE_ENUM(ReviewOutcome, "neutral", "revision_required", "rejected")

// A problem that is reported to the author. `evidence` locates it, and `message` describes it.
struct Finding {
  Severity severity = Severity::warning;
  std::string evidence;
  std::string message;
  REFEREE_RECORD(JsonField("severity", severity), JsonField("evidence", evidence),
                 JsonField("message", message))
};

// A remark that is omitted from the public review.
struct InternalNote {
  std::string evidence;
  std::string message;
  REFEREE_RECORD(JsonField("evidence", evidence), JsonField("message", message))
};

// The answer to any step except the synthesis: passes/STEP.json.
struct StepResult {
  std::string step;
  StepOutcome outcome = StepOutcome::neutral;
  std::string summary;
  std::vector<Finding> findings;
  std::map<std::string, std::optional<int>> scores;  // null for the scores of other steps
  std::optional<std::string> trust_level;
  std::vector<std::string> sources_checked;
  std::vector<std::string> declarations_checked;
  std::vector<std::string> codes_checked;
  std::vector<InternalNote> internal_notes;
  REFEREE_RECORD(JsonField("step", step), JsonField("outcome", outcome), JsonField("summary", summary),
                 JsonField("findings", findings), JsonField("scores", scores),
                 JsonField("trust_level", trust_level), JsonField("sources_checked", sources_checked),
                 JsonField("declarations_checked", declarations_checked),
                 JsonField("codes_checked", codes_checked), JsonField("internal_notes", internal_notes))
};

// The answer to the last step, which decides the outcome of the review.
struct Synthesis {
  ReviewOutcome outcome = ReviewOutcome::neutral;
  std::string summary;
  std::map<std::string, int> scores;
  std::vector<std::string> warnings;
  std::vector<std::string> requested_changes;
  REFEREE_RECORD(JsonField("outcome", outcome), JsonField("summary", summary), JsonField("scores", scores),
                 JsonField("warnings", warnings), JsonField("requested_changes", requested_changes))
};

// A typed view of review.json, which omits some keys. Compute digests from the stored document, not from
// this.
struct Review {
  static constexpr std::string_view kFile = "review.json";
  static constexpr std::string_view kPublicFile = "public-review.json";
  static constexpr int kVersion = 3;

  int schema_version = kVersion;
  SubmissionId submission_id;
  SourceRef source;
  std::string mechanical_report;  // URL of the verification run
  CommitId policy_commit;
  Instant reviewed_at;
  std::vector<std::string> reviewer_models;
  ReviewOutcome outcome = ReviewOutcome::neutral;
  std::string summary;
  std::vector<std::string> warnings;
  std::vector<std::string> requested_changes;
  Json checks;  // the StepResult documents, unmodified
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("submission_id", submission_id),
                 JsonField("source", source), JsonField("mechanical_report", mechanical_report),
                 JsonField("policy_commit", policy_commit), JsonField("reviewed_at", reviewed_at),
                 JsonField("reviewer_models", reviewer_models), JsonField("outcome", outcome),
                 JsonField("summary", summary), JsonField("warnings", warnings),
                 JsonField("requested_changes", requested_changes), JsonField("checks", checks))
};

// Returns `review` without `scores`, `warnings`, `severity`, `internal_notes` and `description_coverage`.
Json make_public_review(Json review);

}  // namespace referee::review
