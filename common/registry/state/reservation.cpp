#include "registry/state/reservation.hpp"

#include "core/hash/sha256.hpp"
#include "registry/state/authorized_registration.hpp"

namespace referee::registry {
namespace {

constexpr int kMaxSerial = 999'999;

class StoredLock {
 public:
  StoredLock(const Registry& registry, const std::optional<SafeName>& result, std::string_view date)
      : path_(result ? fmt::format("{}/{}.json", kLockDirectories[1], *result)
                     : fmt::format("{}/{}.json", kLockDirectories[0], date)),
        stored_(registry.read_document(Repo::state, path_)),
        lock(stored_ ? from_json<IdentifierLock>(stored_->document, path_.str()) : IdentifierLock{}) {}
  StoredLock(const Registry& registry, const Submission& submission, const RegistrationAttempt& attempt)
      : StoredLock(registry, submission.get_updated_id(), attempt.first_registered_on) {}

  [[nodiscard]] bool is_held_for(const Submission& submission, const RegistrationAttempt& attempt) const {
    return lock.holder == submission.id && lock.attempt.is_same_as(attempt);
  }

  // `database` must have been read after the lock, so that it has the record of any earlier holder.
  void require_free(const Registry& registry, const Database& database, const Submission& submission) const {
    if (!stored_ || lock.holder == submission.id || database.find_file(lock.attempt.get_entry_path().str()))
      return;
    const Submission holder = registry.load_submission(lock.holder);
    // Its pull request has the identifier that is about to be reallocated.
    if (holder.status == status::kWithdrawn) close_abandoned_pull_request(registry, holder);
    // A holder that is registered but is not in the database means that `database` is stale.
    if (!lock.is_held_by(holder) && holder.registered_entry != lock.attempt.get_entry_name()) return;
    throw make_retryable_error(
        "registration.locked",
        fmt::format("submission {} holds {} until its record is merged", lock.holder,
                    lock.attempt.get_entry_name()),
        fmt::format("run `referee register` and `referee merge` with --submission {}, then this again",
                    lock.holder));
  }

  void acquire_lock(const Submission& submission, const RegistrationAttempt& attempt, bool is_public,
                    StateChange& change) {
    const int public_serial = is_public && attempt.version == 1 ? parse_serial(attempt.id) : 0;
    lock = {.holder = submission.id,
            .attempt = attempt,
            .is_public = is_public,
            .last_public_serial = std::max(lock.last_public_serial, public_serial)};
    change.write_document(path_, to_json(lock), stored_);
  }

 private:
  RelativePath path_;
  std::optional<StoredJson> stored_;

 public:
  IdentifierLock lock;
};

RegistrationAttempt make_next_attempt(const Profile& profile, const Database& database,
                                      const Submission& submission, const ReportDocument& report, Instant now,
                                      const IdentifierLock& lock) {
  const ResultDocument result = require_unregistered(
      database,
      {submission.id, ResultIdentity::from_report(*report), submission.commit, submission.get_updated_id()});
  RegistrationAttempt attempt{.first_registered_on = now.format_date(),
                              .registered_at = now,
                              .review_sha256 = submission.review_sha256.value_or(Digest()),
                              .source_repository = submission.repository,
                              .source_commit = submission.commit,
                              .publication = PublicationStage::reserved,
                              .mechanical_report_sha256 = compute_document_digest(report.get_json())};
  if (const auto id = submission.get_updated_id()) {
    attempt.id = *id;
    attempt.existing_id = id->str();
    attempt.version = database.count_versions(*id) + 1;
    attempt.first_registered_on = result->first_registered_on;
    return attempt;
  }
  const int serial = 1 + std::max(database.get_last_serial(now.format_date()),
                                  database.format.allows_serial_gaps ? lock.last_public_serial : 0);
  if (serial > kMaxSerial)
    throw make_retryable_error(
        "registration.day_full",
        fmt::format("all {} identifiers of {} are allocated", kMaxSerial, now.format_date()),
        "register tomorrow");
  attempt.id = SafeName(fmt::format("{}-{}-{:06}", profile.prefix, now.format_date(), serial));
  return attempt;
}

// Returns nullopt if `attempt` is not public and has lost its lock or its identifier, so that it can be
// replaced.
std::optional<RegistrationAttempt> resume_attempt(const Registry& registry, const Submission& submission,
                                                  const RegistrationAttempt& attempt, StateChange& change) {
  StoredLock stored(registry, submission, attempt);
  const Database database = registry.open_database();
  const bool is_locked = stored.is_held_for(submission, attempt);
  const bool is_public = attempt.get_stage() > PublicationStage::reserved;
  if (!is_next_identifier(database, attempt)) {
    if (is_public) throw make_overtaken_error(submission, attempt);
    return std::nullopt;
  }
  if (is_locked) return attempt;
  if (!is_public) return std::nullopt;
  stored.require_free(registry, database, submission);
  stored.acquire_lock(submission, attempt, true, change);
  return attempt;
}

}  // namespace

bool IdentifierLock::is_held_by(const Submission& submission) const {
  const auto& saved = submission.registration_attempt;
  return submission.status == status::kReviewReady && submission.registration_consent.value_or(false) &&
         submission.review_sha256 == attempt.review_sha256 &&
         ((saved && saved->is_same_as(attempt)) ||
          (!is_public && (!saved || saved->get_stage() == PublicationStage::reserved)));
}

Error make_overtaken_error(const Submission& submission, const RegistrationAttempt& attempt) {
  return make_setup_error(
      "registration.overtaken",
      fmt::format("{} may be public, but the database has moved past it", attempt.get_entry_name()),
      fmt::format(
          "referee resolve-registration-identity --submission {} --identity {} --authorize-replacement",
          submission.id, attempt.id));
}

RegistrationAttempt predict_attempt(const Registry& registry, const Database& database,
                                    const Submission& submission, const ReportDocument& report) {
  if (submission.registration_attempt) return *submission.registration_attempt;
  const Instant now = registry.get_profile().get_current_time();
  return make_next_attempt(registry.get_profile(), database, submission, report, now,
                           StoredLock(registry, submission.get_updated_id(), now.format_date()).lock);
}

RegistrationAttempt reserve_identifier(const Registry& registry, const Submission& submission,
                                       const ReportDocument& report, StateChange& change) {
  if (const auto& saved = submission.registration_attempt) {
    if (saved->review_sha256 != submission.review_sha256 ||
        SourceRef{saved->source_repository, saved->source_commit} != submission.get_source() ||
        saved->existing_id.value_or("") != submission.existing_id.value_or("")) {
      throw make_setup_error(
          "registration.unbound",
          fmt::format("the saved attempt of {} is for another review or source", submission.id),
          "deliver its review again");
    }
    if (auto resumed = resume_attempt(registry, submission, *saved, change)) return *resumed;
  }
  // One reading of the clock gives both the instant and the date, even a second before midnight.
  StoredLock stored(registry, submission.get_updated_id(), change.now.format_date());
  const Database database = registry.open_database();
  stored.require_free(registry, database, submission);
  const IdentifierLock& lock = stored.lock;
  if (lock.holder == submission.id && !lock.is_public && lock.is_held_by(submission) &&
      is_next_identifier(database, lock.attempt))
    return lock.attempt;
  RegistrationAttempt attempt =
      make_next_attempt(registry.get_profile(), database, submission, report, change.now, lock);
  stored.acquire_lock(submission, attempt, false, change);
  return attempt;
}

void mark_public(const Registry& registry, const Submission& submission, const RegistrationAttempt& attempt,
                 StateChange& change) {
  StoredLock stored(registry, submission, attempt);
  if (!stored.is_held_for(submission, attempt))
    throw make_retryable_error(
        "registration.lock_lost",
        fmt::format("submission {} no longer holds {}", submission.id, attempt.get_entry_name()),
        "run the command again");
  if (!stored.lock.is_public) stored.acquire_lock(submission, attempt, true, change);
}

bool may_be_public(const Registry& registry, const Submission& submission,
                   const RegistrationAttempt& attempt) {
  const StoredLock stored(registry, submission, attempt);
  return attempt.get_stage() > PublicationStage::reserved ||
         (stored.is_held_for(submission, attempt) && stored.lock.is_public);
}

}  // namespace referee::registry
