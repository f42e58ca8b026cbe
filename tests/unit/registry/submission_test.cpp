#include "../support.hpp"
#include "core/hash/sha256.hpp"
#include "registry/state/authorized_registration.hpp"
#include "registry/state/schedule.hpp"
#include "registry/submission/authorization.hpp"

namespace referee::registry {
namespace {

// Returns a state with the required fields and those of the JSON object `extra_fields`.
Submission parse_test_submission(std::string_view extra_fields) {
  const Json required = Json::make_object({{"id", "abcdefabcdef"},
                                           {"status", "review-ready"},
                                           {"repository", "r"},
                                           {"commit", std::string(40, 'a')},
                                           {"created_at", "2027-01-31T09:00:00Z"}});
  return Submission::from_document(merge_objects(required, parse_json(extra_fields, "extra_fields")),
                                   "state.json");
}

// Applies `edit` to an authorized submission. Returns the resulting error, or "accepted".
std::string authorize_after(const std::function<void(Submission&)>& edit) {
  Submission submission = parse_test_submission(R"({
    "authorization": {"relationship": "maintainer"}, "registration_consent": true,
    "push_proof": {"schema_version": 1, "method": "local-account", "binding": "same-account", "verified_at": "then"}})");
  const Json review = to_json(review::Review{
      .submission_id = submission.id, .source = submission.get_source(), .policy_commit = submission.commit});
  submission.push_proof.set(&PushProof::commit, submission.commit.str());
  submission.review_sha256 = submission.registration_consent_review_sha256 = compute_document_digest(review);
  edit(submission);
  return get_error_message([&] {
    authorize_registration(load_profile(get_product_root() / "policies/profiles/local.json"), submission,
                           review);
  });
}

TEST(AuthorizeRegistration, RequiresConsentToTheDeliveredReview) {
  ASSERT_EQ(authorize_after([](Submission&) {}), "accepted");
  EXPECT_THAT(authorize_after([](Submission& s) { s.registration_consent = false; }),
              StartsWith("consent.missing"));
  EXPECT_THAT(
      authorize_after([](Submission& s) { s.registration_consent_review_sha256 = compute_sha256(""); }),
      StartsWith("consent.missing"));
  EXPECT_THAT(authorize_after([](Submission& s) { s.review_sha256 = compute_sha256(""); }),
              StartsWith("consent.missing"));
}

TEST(AuthorizeRegistration, RequiresAnOpenSubmissionOfTheReviewedSource) {
  EXPECT_THAT(authorize_after([](Submission& s) { s.repository = "R"; }), StartsWith("review.unbound"));
  EXPECT_THAT(authorize_after([](Submission& s) { s.status = "unknown"; }),
              StartsWith("submission.wrong_status"));
  EXPECT_THAT(authorize_after([](Submission& s) { s.registered_entry = "X"; }),
              StartsWith("submission.registered"));
}

TEST(AuthorizeRegistration, RequiresAValidPushProof) {
  EXPECT_THAT(authorize_after([](Submission& s) { s.test_submission = true; }),
              StartsWith("authorization.technical_test"));
  EXPECT_THAT(authorize_after([](Submission& s) { s.push_proof.set(&PushProof::method, "unknown"); }),
              StartsWith("authorization.unproved"));
  EXPECT_THAT(authorize_after([](Submission& s) { s.push_proof.set(&PushProof::commit, "other"); }),
              StartsWith("authorization.unproved"));
  EXPECT_THAT(authorize_after([](Submission& s) { s.push_proof = {}; }),
              StartsWith("authorization.unproved"));
}

TEST(SubmissionState, RejectsAMalformedStrictField) {
  EXPECT_THAT(get_error_message([] { parse_test_submission(R"({"registration_consent": "yes"})"); }),
              StartsWith("json.shape"));
}

TEST(SubmissionState, TreatsAMalformedTimeAsElapsed) {
  const Submission submission = parse_test_submission(
      R"({"status": "awaiting-review", "review_retry_after": "later", "events": 3, "failure": []})");
  EXPECT_EQ(find_due_work(submission, submission.created_at), WorkKind::review);
}

TEST(StateChange, RetainsUnknownKeysAndTheKeyOrder) {
  const Submission submission = parse_test_submission(
      R"({"registration_attempts": 2, "unknown": [1.0], "registration_consent": true, "events": [{"by": "server"}]})");
  StateChange change(submission.document, submission.created_at);
  clear_consent(submission, change);
  change.set_status(status::kWithdrawn, "n");
  EXPECT_THAT(
      write_json(change.get_state(), JsonLayout::line),
      testing::EndsWith(
          R"("unknown":[1.0],"registration_consent":false,)"
          R"("events":[{"by":"server"},{"at":"2027-01-31T09:00:00Z","status":"withdrawn","note":"n"}],)"
          R"("registration_consent_review_sha256":null,"registration_attempt":null})"));
  EXPECT_EQ(change.get(&Submission::registration_attempt_count), std::nullopt);
}

}  // namespace
}  // namespace referee::registry
