// submissions/ID/state.json in the state repository: the fields that referee acts on.
#pragma once

#include "registry/entry/attempt.hpp"
#include "registry/submission/diagnostic.hpp"
#include "review/inputs.hpp"

namespace referee::registry {

// Strings rather than an enumeration, because a state with an unknown status must still be readable.
namespace status {
inline constexpr std::string_view kAwaitingReview = "awaiting-review";
inline constexpr std::string_view kReviewing = "reviewing";
inline constexpr std::string_view kReviewReady = "review-ready";
inline constexpr std::string_view kReviewFailed = "review-failed";
inline constexpr std::string_view kRegistered = "registered";
inline constexpr std::string_view kPaused = "registration-paused";
inline constexpr std::string_view kVerificationFailed = "verification-failed";
inline constexpr std::string_view kVerificationError = "verification-error";
inline constexpr std::string_view kVerificationReporting = "verification-reporting";
inline constexpr std::string_view kPreflightReporting = "preflight-reporting";
inline constexpr std::string_view kPreflightFailed = "preflight-failed";
inline constexpr std::string_view kChangesRequired = "changes-required";
inline constexpr std::string_view kWithdrawn = "withdrawn";
}  // namespace status

struct Authorization {
  std::string relationship;
  std::string evidence;
  REFEREE_RECORD(JsonField("relationship", relationship), JsonField("evidence", evidence))
};

// The intake's evidence that the submitter was allowed to submit.
struct PushProof {
  Json schema_version;
  std::string binding;
  std::string verified_at;
  std::string commit;
  std::string method;
  Principal::Account principal;
  Json repository_id;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("binding", binding),
                 JsonField("verified_at", verified_at), JsonField("commit", commit),
                 JsonField("method", method), JsonField("principal", principal),
                 JsonField("repository_id", repository_id))
};

struct RequestedPaths {
  std::string project_path;
  std::string comparator_config_path;
  std::string formalization_metadata_path;
  REFEREE_RECORD(JsonField("project_path", project_path),
                 JsonField("comparator_config_path", comparator_config_path),
                 JsonField("formalization_metadata_path", formalization_metadata_path))
};

struct StatusEvent {
  std::string time;
  std::string status;
  std::string note;
  REFEREE_RECORD(JsonField("at", time), JsonField("status", status), JsonField("note", note))
};

// The delivery status of an item of `operator_alerts`. Alert has its contents.
struct AlertStatus {
  std::string key;
  Json message_id;  // null until it is sent
  std::optional<Instant> raised_at;
  std::optional<Instant> sent_at;
  REFEREE_RECORD(JsonField("key", key), JsonField("message_id", message_id),
                 JsonField("raised_at", raised_at), JsonField("sent_at", sent_at))
};

// A copy of two fields of submissions/ID/repair.json.
struct RepairSummary {
  Json revision;
  Json status;
  REFEREE_RECORD(JsonField("revision", revision), JsonField("status", status))
};

struct RegistrationFailure {
  std::int64_t schema_version = 1;
  std::string category;
  std::string failed_at;
  std::int64_t attempt_count = 0;
  std::string detail;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("category", category),
                 JsonField("failed_at", failed_at), JsonField("attempts", attempt_count),
                 JsonField("detail", detail))
};

struct SourceStar {
  std::string account;
  std::string repository;
  std::string starred_at;
  REFEREE_RECORD(JsonField("account", account), JsonField("repository", repository),
                 JsonField("starred_at", starred_at))
};

// The fields that are read leniently: a malformed value counts as absent, and never makes the state
// unreadable.
struct SubmissionDetails {
  std::optional<std::int64_t> schema_version;
  std::optional<std::string> submitter;
  std::string title;
  JsonDocument<RequestedPaths> requested_paths;
  std::optional<Digest> link_sha256;   // of the key in the link that `submit` prints
  std::optional<Digest> token_sha256;  // of the token of a hosted status page
  std::vector<JsonDocument<StatusEvent>> events;
  JsonDocument<RunReference> preflight_run;
  JsonDocument<StoredFailure> failure;
  JsonDocument<RepairSummary> repair;
  std::vector<JsonDocument<AlertStatus>> operator_alerts;
  std::string lease_token;

  std::optional<std::int64_t> review_attempt_count;
  std::optional<Instant> review_started_at;
  std::optional<Instant> review_retry_after;
  std::optional<std::string> review_error;
  std::optional<std::int64_t> review_schema_version;
  Json review_signature;
  std::vector<Json> spend;             // one item for each packet that delivered a review
  std::optional<Digest> spend_origin;  // identifies the packet of the last item
  std::optional<bool> mathlib_cache_available;

  std::optional<Instant> registration_consent_at;
  std::optional<Principal> registration_consent_by;
  std::optional<std::int64_t> registration_attempt_count;
  std::optional<Instant> registration_started_at;
  std::optional<Instant> registration_retry_after;
  std::optional<std::string> registration_error;
  std::optional<RegistrationFailure> registration_failure;
  std::optional<Instant> registration_pr_at;
  std::int64_t merge_attempt_count = 0;
  std::string registered_url;
  std::optional<SourceStar> source_star;
  REFEREE_RECORD(
      JsonField("schema_version", schema_version), JsonField("submitter", submitter),
      JsonField("title", title), JsonField("requested_paths", requested_paths),
      JsonField("link_sha256", link_sha256), JsonField("token_sha256", token_sha256),
      JsonField("events", events), JsonField("preflight_run", preflight_run), JsonField("failure", failure),
      JsonField("repair", repair), JsonField("operator_alerts", operator_alerts),
      JsonField("work_claim", lease_token), JsonField("review_attempts", review_attempt_count),
      JsonField("review_started_at", review_started_at), JsonField("review_retry_after", review_retry_after),
      JsonField("review_error", review_error), JsonField("review_schema_version", review_schema_version),
      JsonField("review_signature", review_signature), JsonField("spend", spend),
      JsonField("spend_origin", spend_origin), JsonField("mathlib_cache_available", mathlib_cache_available),
      JsonField("registration_consent_at", registration_consent_at),
      JsonField("registration_consent_by", registration_consent_by),
      JsonField("registration_attempts", registration_attempt_count),
      JsonField("registration_started_at", registration_started_at),
      JsonField("registration_retry_after", registration_retry_after),
      JsonField("registration_error", registration_error),
      JsonField("registration_failure", registration_failure),
      JsonField("registration_pr_at", registration_pr_at), JsonField("merge_attempts", merge_attempt_count),
      JsonField("registered_url", registered_url), JsonField("source_star", source_star))
};

// Adds the fields that are read strictly. To change the state, use StateChange, which retains unknown keys.
struct Submission : SubmissionDetails {
  // Throws `json.shape`, naming `origin`, if a strict field of `document` is malformed.
  static Submission from_document(Json document, std::string_view origin);
  SubmissionId id;
  std::string status;
  std::optional<std::string> kind;
  std::string repository;
  CommitId commit;
  Instant created_at;
  std::optional<std::string> existing_id;
  std::optional<std::string> context;
  JsonDocument<Authorization> authorization;
  JsonDocument<PushProof> push_proof;
  std::optional<bool> push_verified;
  JsonDocument<RunReference> run;
  std::optional<bool> test_submission;
  std::optional<Digest> mechanical_report_sha256;
  std::optional<Digest> review_sha256;
  std::optional<RelativePath> review_rubric;
  std::optional<review::RenderReceipt> render_receipt;
  std::optional<bool> registration_consent;
  std::optional<Digest> registration_consent_review_sha256;
  std::optional<RegistrationAttempt> registration_attempt;
  std::optional<std::vector<RegistrationAttempt>> abandoned_attempts;  // only those that may be public
  std::optional<std::uint64_t> registration_pr;
  std::optional<std::string> registered_entry;
  REFEREE_RECORD(JsonField("id", id), JsonField("status", status), JsonField("kind", kind),
                 JsonField("repository", repository), JsonField("commit", commit),
                 JsonField("created_at", created_at), JsonField("existing_id", existing_id),
                 JsonField("context", context), JsonField("authorization", authorization),
                 JsonField("push_proof", push_proof), JsonField("push_verified", push_verified),
                 JsonField("run", run), JsonField("test_submission", test_submission),
                 JsonField("mechanical_report_sha256", mechanical_report_sha256),
                 JsonField("review_sha256", review_sha256), JsonField("review_rubric", review_rubric),
                 JsonField("render_receipt", render_receipt),
                 JsonField("registration_consent", registration_consent),
                 JsonField("registration_consent_review_sha256", registration_consent_review_sha256),
                 JsonField("registration_attempt", registration_attempt),
                 JsonField("abandoned_attempts", abandoned_attempts),
                 JsonField("registration_pr", registration_pr),
                 JsonField("registered_entry", registered_entry))

  Json document;      // the complete stored state
  CommitId revision;  // the id of its blob

  // Returns whether `submit` stored the source and its verification as commits in the state repository.
  [[nodiscard]] bool is_stored() const { return !run->id.get_string().empty(); }
  [[nodiscard]] SourceRef get_source() const { return {.repository = repository, .commit = commit}; }
  [[nodiscard]] bool is_merging() const {
    return registration_attempt && registration_attempt->get_stage() >= PublicationStage::merging;
  }
  [[nodiscard]] std::optional<SafeName> get_updated_id() const {
    return existing_id.value_or("").empty() ? std::nullopt
                                            : std::optional(SafeName(existing_id.value_or("")));
  }
};

}  // namespace referee::registry
