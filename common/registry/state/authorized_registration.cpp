#include "registry/state/authorized_registration.hpp"

#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"
#include "registry/submission/authorization.hpp"

namespace referee::registry {

AuthorizedRegistration::AuthorizedRegistration(const Registry& registry, const Submission& submission)
    : registry(registry), submission(submission) {
  if (submission.status == status::kWithdrawn) {
    close_abandoned_pull_request(registry, submission);
    if (const auto& attempt = submission.registration_attempt;
        attempt && is_merged(registry, submission, *attempt))
      throw make_setup_error(
          "registration.merged_but_withdrawn",
          fmt::format("submission {} was withdrawn, but its record {} is merged", submission.id,
                      attempt->get_entry_name()),
          "ask the submitter: take the record down by the database's own procedure, or set the status back "
          "to `review-ready` and run `referee finalize`");
  }
  review = registry.load_delivered_review(submission);
  authorize_registration(registry.get_profile(), submission, review.get_json());
}

const RegistrationAttempt& AuthorizedRegistration::get_attempt() const {
  if (submission.registration_attempt) return *submission.registration_attempt;
  throw make_setup_error("registration.not_proposed",
                         fmt::format("submission {} has no proposed record", submission.id),
                         "run `referee register` first");
}

void AuthorizedRegistration::update_state(const std::function<void(const Submission&, StateChange&)>& step) {
  submission =
      registry.update_submission(submission.id, "Register", [&](const Submission& live, StateChange& change) {
        if (live.status == status::kWithdrawn || !live.registration_attempt)
          close_abandoned_pull_request(registry, live);
        authorize_registration(registry.get_profile(), live, review.get_json());
        step(live, change);
      });
}

void AuthorizedRegistration::update_attempt(
    const std::function<void(RegistrationAttempt&, StateChange&)>& step) {
  update_state([&](const Submission& live, StateChange& change) {
    auto saved = live.registration_attempt;
    if (!saved || !saved->is_same_as(get_attempt()))
      throw make_retryable_error(
          "registry.contended",
          fmt::format("the registration attempt of submission {} changed concurrently", live.id),
          "run the command again");
    step(*saved, change);
    change.set_json(&Submission::registration_attempt,
                    merge_objects(change.get_json(&Submission::registration_attempt), to_json(*saved)));
  });
}

bool is_merged(const Registry& registry, const Submission& submission, const RegistrationAttempt& attempt) {
  const auto file = registry.get_forge().read_file_at(Repo::database, kMainBranch, attempt.get_entry_path());
  if (!file) return false;
  const auto entry = read_lenient<EntryFields>(parse_json(file->bytes, attempt.get_entry_path().str()));
  if (entry.submission.submission_id != submission.id.str()) return false;
  if (!attempt.entry_sha256 || attempt.entry_sha256 == compute_sha256(file->bytes)) return true;
  throw make_setup_error(
      "registration.collision",
      fmt::format("the database contains a {} that is not the one proposed", attempt.get_entry_path()),
      "find out who wrote it; referee never replaces a record");
}

void store_pull_request(const PullRequest& request, StateChange& change) {
  change.set(&Submission::registration_pr, request.number);
  change.set(&Submission::registration_pr_at, request.created_at);
}

void erase_pull_request(StateChange& change) {
  change.erase(&Submission::registration_pr, &Submission::registration_pr_at);
}

void abandon_attempt(const Submission& submission, StateChange& change) {
  if (submission.registration_attempt &&
      submission.registration_attempt->get_stage() > PublicationStage::reserved)
    change.append(&Submission::abandoned_attempts, change.get_json(&Submission::registration_attempt));
  change.set(&Submission::registration_attempt, std::nullopt);
  erase_pull_request(change);
}

void clear_consent(const Submission& submission, StateChange& change) {
  change.set(&Submission::registration_consent, false);
  change.set(&Submission::registration_consent_review_sha256, std::nullopt);
  change.erase(&Submission::registration_consent_at, &Submission::registration_consent_by,
               &Submission::registration_attempt_count, &Submission::registration_started_at,
               &Submission::registration_retry_after);
  abandon_attempt(submission, change);
}

void pause_registration(const Submission& submission, const Error& cause, StateChange& change) {
  constexpr std::size_t kMaxDetailLength = 499;
  const std::string detail = truncate_utf8(cause.summary, kMaxDetailLength);
  change.set(&Submission::registration_error, detail);
  change.set(
      &Submission::registration_failure,
      RegistrationFailure{.category = cause.exit_code == ExitCode::retry ? "transient" : "deterministic",
                          .failed_at = change.now.str(),
                          .attempt_count = submission.registration_attempt_count.value_or(1),
                          .detail = detail});
  change.set_status(status::kPaused, "Registration is paused until an operator has looked at it");
}

void close_abandoned_pull_request(const Registry& registry, const Submission& submission) {
  // Palomar's server leaves the attempt in a record that it withdraws.
  auto attempt = submission.status == status::kWithdrawn ? submission.registration_attempt : std::nullopt;
  if (!submission.registration_attempt && submission.abandoned_attempts &&
      !submission.abandoned_attempts->empty())
    attempt = submission.abandoned_attempts->back();
  if (!attempt || !registry.get_forge().resolve_ref(Repo::database,
                                                    get_branch_ref(attempt->get_branch_name(submission.id))))
    return;
  registry.get_profile().require_writes_allowed();
  registry.get_forge().delete_branch(attempt->get_branch_name(submission.id));
}

}  // namespace referee::registry
