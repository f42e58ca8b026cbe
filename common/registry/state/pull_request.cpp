#include "registry/state/pull_request.hpp"

#include <algorithm>

#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"

namespace referee::registry {
namespace {

constexpr std::size_t kMaxTitleLength = 300;

Error make_foreign_change_error(const std::string& branch, std::string_view reason) {
  return make_setup_error(
      "registration.foreign_change",
      fmt::format("the branch {} is not the change that was validated: {}", branch, reason),
      "find out who altered it, then delete it and run `referee register`, which says what is left to do");
}

bool is_entry_of(const EntryDocument& entry, const Submission& submission, const ReviewDocument& review,
                 const RegistrationAttempt& attempt) {
  const auto select_review_fields = [](const Json& object) {
    return select_fields(object, &ReviewFields::reviewed_at, &ReviewFields::policy_commit,
                         &ReviewFields::reviewer_models);
  };
  return entry->id == attempt.id.str() && entry->version == attempt.version &&
         entry->first_registered_on == attempt.first_registered_on &&
         entry->registered_at == attempt.registered_at.str() &&
         entry->source->repository == submission.repository &&
         entry->source->commit == submission.commit.str() &&
         entry->submission.submission_id == submission.id.str() &&
         select_review_fields(entry->review.get_json()) == select_review_fields(review.get_json());
}

bool is_valid_title(const std::string& title) {
  return !title.empty() && truncate_utf8(title, kMaxTitleLength) == title &&
         title.find_first_of("\r\n") == std::string::npos;
}

EntryDocument load_proposed_entry(const Registry& registry, const Submission& submission,
                                  const ReviewDocument& review, const RegistrationAttempt& attempt,
                                  const CommitId& head) {
  const auto file = registry.get_forge().read_file_at(Repo::database, head.str(), attempt.get_entry_path());
  EntryDocument entry(file ? parse_json(file->bytes, attempt.get_entry_path().str()) : Json());
  if (!file || (attempt.entry_sha256 && attempt.entry_sha256 != compute_sha256(file->bytes)) ||
      !is_entry_of(entry, submission, review, attempt) || !is_valid_title(entry->title)) {
    throw make_foreign_change_error(
        attempt.get_branch_name(submission.id),
        fmt::format("{} does not match the reservation, the source and the review",
                    attempt.get_entry_path()));
  }
  return entry;
}

// Contains only validated names and URLs, and no text from the submitter.
std::string format_pull_request_body(const Submission& submission, const ReviewDocument& review) {
  return fmt::format("- Submission: `{}`\n- Source: `{}@{}`\n- Verification: <{}>\n- Policy: `{}`\n",
                     submission.id, submission.repository, submission.commit, review->mechanical_report,
                     review->policy_commit);
}

PullRequest find_or_open_pull_request(AuthorizedRegistration& registration) {
  Forge& forge = registration.registry.get_forge();
  const Submission& submission = registration.submission;
  const std::string branch = registration.get_branch_name();
  if (submission.registration_pr) return get_saved_pull_request(registration, *submission.registration_pr);
  if (auto open = forge.find_pull_request(branch, PullRequest::State::open)) return *open;
  if (is_merged(registration.registry, submission, registration.get_attempt())) {
    if (auto merged = forge.find_pull_request(branch, PullRequest::State::merged)) return *merged;
    throw make_setup_error("registration.no_request",
                           fmt::format("{} is in the database, but no request merged it",
                                       registration.get_attempt().get_entry_name()),
                           "find out who wrote it");
  }
  const auto head = forge.resolve_ref(Repo::database, get_branch_ref(branch));
  if (!head)
    throw make_retryable_error("registry.contended", fmt::format("the database has no branch {}", branch),
                               "run the command again");
  const EntryDocument entry = load_proposed_entry(registration.registry, submission, registration.review,
                                                  registration.get_attempt(), *head);
  constexpr std::size_t kMaxPullRequestTitleLength = 250;  // GitHub takes 256
  return forge.open_pull_request(
      branch,
      truncate_utf8(registration.get_attempt().get_commit_subject() + ": " + entry->title,
                    kMaxPullRequestTitleLength),
      format_pull_request_body(submission, registration.review));
}

}  // namespace

Digest compute_change_digest(const std::map<std::string, system::BlobId>& blobs) {
  return compute_document_digest(to_json(blobs));
}

EntryDocument require_validated_change(const Registry& registry, const Submission& submission,
                                       const ReviewDocument& review, const PullRequest& request) {
  const RegistrationAttempt attempt = submission.registration_attempt.value_or(RegistrationAttempt{});
  const auto changes = registry.get_forge().list_changed_blobs(request);
  if (std::ranges::count_if(changes,
                            [](const auto& change) { return change.first.starts_with("entries/"); }) != 1 ||
      !changes.contains(attempt.get_entry_path().str())) {
    throw make_foreign_change_error(
        request.branch, fmt::format("it does not add exactly one record, {}", attempt.get_entry_name()));
  }
  if (attempt.change_sha256 && attempt.change_sha256 != compute_change_digest(changes))
    throw make_foreign_change_error(request.branch, "its files differ");
  return load_proposed_entry(registry, submission, review, attempt, request.head);
}

PullRequest get_saved_pull_request(AuthorizedRegistration& registration, std::uint64_t number) {
  PullRequest request =
      registration.registry.get_forge().get_pull_request(number, registration.get_branch_name());
  if (request.state != PullRequest::State::closed) return request;
  const Error error = make_setup_error("registration.request_closed",
                                       fmt::format("pull request {} was closed without being merged", number),
                                       "to open another, run `referee retry-registration`");
  registration.update_state(
      [&](const Submission& live, StateChange& change) { pause_registration(live, error, change); });
  throw Error(error);
}

bool has_branch_or_pull_request(const AuthorizedRegistration& registration) {
  const Submission& submission = registration.submission;
  if (!submission.registration_attempt ||
      registration.get_attempt().get_stage() == PublicationStage::reserved)
    return false;
  return submission.registration_pr ||
         registration.registry.get_forge().resolve_ref(Repo::database,
                                                       get_branch_ref(registration.get_branch_name())) ||
         is_merged(registration.registry, submission, registration.get_attempt());
}

PullRequest ensure_pull_request(AuthorizedRegistration& registration) {
  PullRequest request = find_or_open_pull_request(registration);
  require_validated_change(registration.registry, registration.submission, registration.review, request);
  registration.update_attempt([&](RegistrationAttempt& attempt, StateChange& change) {
    attempt.advance_to(PublicationStage::published);
    store_pull_request(request, change);
  });
  return request;
}

}  // namespace referee::registry
