#include "registry/submission/authorization.hpp"

#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"

namespace referee::registry {
namespace {

void require_open(const Submission& submission) {
  if (submission.status == status::kWithdrawn) {
    throw make_input_error("submission.withdrawn", fmt::format("submission {} was withdrawn", submission.id),
                           "submit the source again");
  }
  if (submission.status == status::kRegistered || submission.registered_entry) {
    throw make_setup_error("submission.registered",
                           fmt::format("submission {} is already registered as {}", submission.id,
                                       submission.registered_entry.value_or("a record")),
                           "nothing more is needed");
  }
}

bool is_positive_integer(const Json& value) {
  const auto* integer = value.get_if<std::int64_t>();
  return integer != nullptr && *integer > 0;
}

void require_authorized_submitter(const Profile& profile, const Submission& submission) {
  const std::string& relationship = submission.authorization->relationship;
  const PushProof& proof = *submission.push_proof;
  if (submission.test_submission.value_or(false) || relationship == "technical-test" ||
      proof.method == "technical-team-test") {
    throw make_setup_error(
        "authorization.technical_test",
        fmt::format("submission {} is a technical test, which is never registered", submission.id),
        "make a real submission");
  }
  const auto binding = profile.proof_methods.find(proof.method);
  const bool is_proved = binding != profile.proof_methods.end() && proof.binding == binding->second &&
                         proof.schema_version == 1 && proof.commit == submission.commit.str() &&
                         !proof.verified_at.empty();
  // Palomar's server proves access to the submitted repository. `submit` proves only access to the registry.
  const bool can_push = submission.push_verified.value_or(false) &&
                        is_positive_integer(proof.repository_id) && is_positive_integer(proof.principal.id);
  if (!is_proved || (profile.format == FormatKind::palomar && !can_push) ||
      (relationship != "maintainer" && relationship != "approved")) {
    throw make_setup_error(
        "authorization.unproved",
        fmt::format("the record of {} does not show that its submitter was entitled to submit",
                    submission.id),
        "submit the source again");
  }
}

}  // namespace

void require_reviewable(const Submission& submission) {
  require_open(submission);
  const std::string& current_status = submission.status;
  if (submission.is_merging()) {
    throw make_setup_error("submission.merging",
                           fmt::format("the record of {} is being merged", submission.id),
                           "run `referee merge`, then `referee finalize`");
  }
  if (current_status != status::kAwaitingReview && current_status != status::kReviewing &&
      current_status != status::kReviewReady && current_status != status::kReviewFailed) {
    throw make_setup_error(
        "submission.wrong_status",
        fmt::format("submission {} is {}, so it cannot be reviewed", submission.id, current_status),
        "see `referee status`");
  }
}

void require_matching_report(const Submission& submission, const Json& report) {
  const auto parsed = from_json<review::MechanicalReport>(report, review::MechanicalReport::kFile);
  const auto require_agreement = [&](bool is_equal, std::string_view field) {
    if (is_equal) return;
    throw make_setup_error("mechanical.unbound",
                           fmt::format("{} and the record of {} disagree on {}",
                                       review::MechanicalReport::kFile, submission.id, field),
                           "rerun fetch-mechanical; if they still disagree, submit the source again");
  };
  require_agreement(parsed.submission.submission_id == submission.id, "the submission's id");
  require_agreement(to_lower(parsed.source.repository) == to_lower(submission.repository) &&
                        parsed.source.commit == submission.commit,
                    "the source");
  require_agreement(parsed.submission.authorization == submission.authorization.get_json(),
                    "the authorization");
  require_agreement(parsed.existing_id.value_or("") == submission.existing_id.value_or(""),
                    "the result to be updated");
  require_agreement(!submission.mechanical_report_sha256 ||
                        compute_document_digest(report) == submission.mechanical_report_sha256,
                    "the report's digest");
}

void require_exactly_matching_report(const Submission& submission, const Json& report) {
  require_matching_report(submission, report);
  const auto source = from_json<review::MechanicalReport>(report, review::MechanicalReport::kFile).source;
  if (source.repository == submission.repository) return;
  throw make_setup_error(
      "mechanical.unbound",
      fmt::format("{} names the repository `{}`, but the record of {} names `{}`",
                  review::MechanicalReport::kFile, source.repository, submission.id, submission.repository),
      "submit the source again under its exact name");
}

void require_registrable(const Profile& profile, const Submission& submission, const Json& review) {
  require_open(submission);
  profile.secrets.require_no_secret(review, "the delivered review");
  const auto parsed = from_json<review::Review>(review, "the delivered review");
  if (parsed.schema_version != review::Review::kVersion || parsed.submission_id != submission.id ||
      parsed.source != submission.get_source()) {
    throw make_setup_error(
        "review.unbound",
        fmt::format("the delivered review is not a current review of submission {}", submission.id),
        "review it again");
  }
  if (parsed.outcome != review::ReviewOutcome::neutral) {
    throw make_input_error(
        "review.blocking",
        fmt::format("the review of {} found a blocking problem, so it cannot be registered", submission.id),
        fmt::format("read it with `referee status --submission {}`, correct the package and submit it again",
                    submission.id));
  }
  if (submission.status != status::kReviewReady) {
    throw make_setup_error(
        "submission.wrong_status",
        fmt::format("submission {} is {}, not review-ready", submission.id, submission.status),
        submission.status == status::kPaused ? "correct the cause, then run `referee retry-registration`"
                                             : "see `referee status`");
  }
}

void authorize_registration(const Profile& profile, const Submission& submission, const Json& review) {
  require_registrable(profile, submission, review);
  require_authorized_submitter(profile, submission);
  const Digest digest = compute_document_digest(review);
  if (!submission.registration_consent.value_or(false) || submission.review_sha256 != digest ||
      submission.registration_consent_review_sha256 != digest) {
    throw make_input_error(
        "consent.missing",
        fmt::format("the submitter of {} has not consented to the delivered review", submission.id),
        fmt::format("read it with `referee status`, then run `referee consent --submission {}`",
                    submission.id));
  }
}

}  // namespace referee::registry
