#include "registry/state/schedule.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "registry/state/authorized_registration.hpp"
#include "review/answers.hpp"

namespace referee::registry {
namespace {

constexpr std::int64_t kMaxReviewAttempts = 3;
constexpr std::int64_t kBackoffSeconds = 1800;
constexpr std::int64_t kLeaseSeconds = 7200;
// The members of Submission that track one kind of work.
struct WorkFields {
  std::optional<std::int64_t> SubmissionDetails::* attempt_count;
  std::optional<Instant> SubmissionDetails::* started_at;
  std::optional<Instant> SubmissionDetails::* retry_after;
  std::optional<std::string> SubmissionDetails::* error;
};

WorkFields get_work_fields(WorkKind work) {
  if (work == WorkKind::review) {
    return {&Submission::review_attempt_count, &Submission::review_started_at,
            &Submission::review_retry_after, &Submission::review_error};
  }
  return {&Submission::registration_attempt_count, &Submission::registration_started_at,
          &Submission::registration_retry_after, &Submission::registration_error};
}

// Returns true for an absent or malformed `time`, so that it cannot block the work indefinitely.
bool has_elapsed(const std::optional<Instant>& time, Instant now, std::int64_t delay_seconds = 0) {
  return !time || now.to_unix_seconds() - time->to_unix_seconds() >= delay_seconds;
}

void stop_retrying(const Submission& submission, WorkKind work, const Error& cause, StateChange& change) {
  if (work == WorkKind::register_) return pause_registration(submission, cause, change);
  change.set_status(status::kReviewFailed, "The review could not be completed; an operator will look at it");
}

}  // namespace

std::optional<WorkKind> find_due_work(const Submission& submission, Instant now) {
  const auto select_if = [](WorkKind work, bool is_due) {
    return is_due ? std::optional(work) : std::nullopt;
  };
  if (submission.status == status::kAwaitingReview)
    return select_if(WorkKind::review, has_elapsed(submission.review_retry_after, now));
  if (submission.status == status::kReviewing)
    return select_if(WorkKind::review, has_elapsed(submission.review_started_at, now, kLeaseSeconds));
  if (submission.status != status::kReviewReady) return std::nullopt;
  if (submission.review_schema_version != review::Review::kVersion && !submission.is_merging())
    return WorkKind::review;
  return select_if(WorkKind::register_,
                   submission.registration_consent.value_or(false) &&
                       has_elapsed(submission.registration_retry_after, now) &&
                       has_elapsed(submission.registration_started_at, now, kLeaseSeconds));
}

bool has_lease(const Submission& submission, const std::string& token) {
  return submission.lease_token == token;
}

Submission clear_rerun_delays(Submission submission, WorkKind work, const std::string& token) {
  const WorkFields fields = get_work_fields(work);
  (submission.*fields.retry_after).reset();
  if (has_lease(submission, token)) (submission.*fields.started_at).reset();
  return submission;
}

void acquire_lease(const Submission& submission, WorkKind work, const std::string& token,
                   StateChange& change) {
  if (find_due_work(submission, change.now) != work) return;
  const WorkFields fields = get_work_fields(work);
  const bool is_new_review = work == WorkKind::review && submission.status == status::kReviewReady;
  const std::int64_t attempts = is_new_review ? 0 : (submission.*fields.attempt_count).value_or(0);
  if (attempts >= kMaxReviewAttempts) {
    const Error error =
        make_retryable_error("pass.died",
                             fmt::format("all {} attempts to {} submission {} were killed or failed",
                                         attempts, get_enum_name(work), submission.id),
                             "look at the passes' logs");
    if (!change.get(fields.error)) change.set(fields.error, error.summary);
    return stop_retrying(submission, work, error, change);
  }
  change.set(&Submission::lease_token, token);
  change.set(fields.attempt_count, attempts + 1);
  change.set(fields.started_at, change.now);
  change.set(fields.retry_after, std::nullopt);
  change.set(fields.error, std::nullopt);
  if (work == WorkKind::review) change.set_status(status::kReviewing, "The review has started");
}

FailureCategory classify_failure(const Error& error) {
  constexpr auto kEnvironmentCodes = std::to_array<std::string_view>(
      {"engine.needs_model", "engine.no_key", "engine.not_found", "engine.not_installed",
       "engine.wrong_version", "sandbox.unavailable", "policy.unknown_ref", "github.no_token",
       "github.bad_token", "archive.wrong_account", "archive.not_set_up", "preflight.not_set_up",
       "registry.not_private", "signature.no_key", "signature.wrong_key", "signature.bad_key"});
  constexpr auto kContentionCodes = std::to_array<std::string_view>(
      {"registration.locked", "registration.lock_lost", "registry.contended", "merge.pending"});
  if (error.code.starts_with("usage.") || std::ranges::contains(kEnvironmentCodes, error.code))
    return FailureCategory::environment;
  return std::ranges::contains(kContentionCodes, error.code) ? FailureCategory::contention
                                                             : FailureCategory::counted;
}

void record_failure(const Submission& submission, WorkKind work, const std::string& token, const Error& error,
                    StateChange& change) {
  constexpr std::size_t kMaxErrorLength = 499;
  const WorkFields fields = get_work_fields(work);
  if (!has_lease(submission, token) ||
      submission.status != (work == WorkKind::review ? status::kReviewing : status::kReviewReady))
    return;
  const std::int64_t attempts = (submission.*fields.attempt_count).value_or(1);
  change.erase(&Submission::lease_token);
  change.set(fields.started_at, std::nullopt);
  if (work == WorkKind::review && error.code == "mechanical.failed")
    return change.set_status(status::kVerificationReporting, "Verification did not pass after all");
  if (classify_failure(error) != FailureCategory::counted) {
    change.set(fields.attempt_count, attempts - 1);
  } else {
    change.set(fields.error, truncate_utf8(error.summary, kMaxErrorLength));
    // An engine may answer better next time; a rejected registration would be rejected again.
    if (attempts >= kMaxReviewAttempts || (work == WorkKind::register_ && error.exit_code != ExitCode::retry))
      return stop_retrying(submission, work, error, change);
    change.set(fields.retry_after,
               Instant::from_unix_seconds(change.now.to_unix_seconds() + kBackoffSeconds));
  }
  if (work == WorkKind::review) change.set_status(status::kAwaitingReview, "The review will be tried again");
}

}  // namespace referee::registry
