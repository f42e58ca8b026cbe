#include "core/hash/sha256.hpp"
#include "provenance/packet/stage.hpp"
#include "provenance/signatures/signed_packet.hpp"
#include "registry/palomar/report.hpp"
#include "registry/signer/signer.hpp"
#include "registry/state/authorized_registration.hpp"
#include "registry/state/intake.hpp"
#include "registry/state/queue.hpp"
#include "registry/submission/authorization.hpp"
#include "review/derive_review.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "deliver",
    .summary =
        "Derive the review again from the recorded answers, then store it privately. Prints its digest. No "
        "engine runs.",
    .example = "referee deliver --packet .referee/a1b2c3d4e5f6",
    .options = {provenance::kPacketOption},
};

// index/review-timing.json
struct ReviewTiming {
  std::int64_t schema_version = 1;
  std::vector<Json> seconds;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("seconds", seconds))
};

struct Delivery {
  Json result;
  std::string text;  // printed without --json
};

void require_current_policy(const Registry& registry, const review::ReviewContext& context) {
  const review::ReviewRequest& request = context.request;
  if (request.research != registry.get_profile().research) {
    throw make_setup_error(
        "review.policy_moved",
        fmt::format("`research` in {} differs from that of the stored review", registry.get_name()),
        "run the review again");
  }
  const auto rubric =
      registry.get_forge().read_file_at(Repo::policy, request.policy_commit.str(), request.rubric);
  if (registry.resolve_policy(request.policy_ref) == request.policy_commit && rubric &&
      rubric->bytes == context.policy.read_document(request.rubric.str()))
    return;
  throw make_setup_error(
      "review.policy_moved",
      fmt::format("the policy's `{}` is no longer what the stored review was made under", request.policy_ref),
      fmt::format("run the review again; with --policy-ref {} it keeps its answers", request.policy_commit));
}

// A packet's spend covers all its calls, so it replaces what the same packet delivered before.
void record_spend(StateChange& change, const Json& spend, const review::EngineCall& first_call) {
  const Digest origin = compute_document_digest(to_json(first_call));
  auto history = change.get(&Submission::spend);
  if (!history.empty() && change.get(&Submission::spend_origin) == origin) history.pop_back();
  history.push_back(spend);
  change.set(&Submission::spend, history);
  change.set(&Submission::spend_origin, origin);
}

void store_review(const Submission& live, const review::ReviewContext& context, const Digest& digest,
                  const std::optional<provenance::SigningKey>& key, StateChange& change) {
  change.set(&Submission::review_sha256, digest);
  change.erase(&Submission::review_signature);
  if (key)
    change.set(&Submission::review_signature,
               provenance::sign_envelope(*key, provenance::SignedSubjectKind::review,
                                         {{get_review_path(live.id).str(), digest}}));
  change.set(&Submission::review_schema_version, review::Review::kVersion);
  clear_consent(live, change);
  if (const ReportDocument report(context.mechanical_report); report->is_proof())
    change.set(&Submission::mathlib_cache_available, find_mathlib_cache_availability(report));
  change.set(&Submission::review_rubric, context.request.rubric);
  change.set_json(&Submission::render_receipt, context.packet.load<Json>(review::RenderReceipt::kFile));
  change.set_status(status::kReviewReady, "The review is ready to read");
}

// The status page estimates waiting times from these durations. A write conflict only loses one sample.
void record_duration(const Registry& registry, Instant started_at) {
  constexpr std::int64_t kMinSeconds = 20;
  constexpr std::size_t kMaxSamples = 20;
  StateChange change({}, registry.get_profile().get_current_time());
  const std::int64_t elapsed_seconds = change.now.to_unix_seconds() - started_at.to_unix_seconds();
  if (elapsed_seconds < kMinSeconds) return;
  try {
    const RelativePath path("index/review-timing.json");
    const auto stored = registry.read_document(Repo::state, path);
    Json::Array seconds = stored ? read_lenient<ReviewTiming>(stored->document).seconds : Json::Array();
    seconds.emplace_back(elapsed_seconds);
    if (seconds.size() > kMaxSamples) seconds.erase(seconds.begin(), seconds.end() - kMaxSamples);
    change.write_document(path, to_json(ReviewTiming{.seconds = seconds}), stored);
    registry.get_forge().write_state(change.writes, "Record how long a review took");
  } catch (const Error& error) {
    log_message("warning: the review's duration was not recorded: " + error.summary);
  }
}

Delivery deliver_review(const Args& args, provenance::Stage& stage) {
  review::ReviewContext context(stage);
  const review::DerivedReview derived = review::verify_stored_review(context);
  const Registry registry(args, context.request.registry);
  registry.get_profile().require_writes_allowed();
  require_private_state(registry.get_profile());
  require_current_policy(registry, context);
  const auto key = load_signing_key(registry.get_profile());

  const SubmissionId& id = context.submission.submission_id;
  const Digest digest = compute_document_digest(derived.review);
  bool had_failed = false;
  std::optional<Instant> started_at;
  const Submission after = registry.update_submission(
      id, "Deliver the review of", [&](const Submission& live, StateChange& change) {
        require_reviewable(live);
        require_matching_report(live, context.mechanical_report);
        if (live.status == status::kReviewing) started_at = live.review_started_at;
        if (live.status == status::kReviewFailed) {
          had_failed = true;
          add_to_queue_index(registry, std::array{id.str()}, change);
        }
        if (const auto& url = live.run->url;
            url && url != read_lenient<ReviewFields>(derived.review).mechanical_report)
          throw make_setup_error(
              "mechanical.unbound",
              fmt::format("the record of {} now names another verification run, {}", id, *url),
              "run the review again");
        const auto stored = registry.read_document(Repo::state, get_review_path(id));
        if (!stored || stored->document != derived.review)
          change.write_document(get_review_path(id), derived.review, stored);
        // Repeating a delivery must not release a reserved identifier.
        const bool is_repeat = live.review_sha256 == digest && live.status == status::kReviewReady &&
                               (live.registration_attempt || !live.registration_consent.value_or(false));
        if (!is_repeat && live.registration_consent.value_or(false))
          log_message("deliver: this clears the consent that was given before");
        if (const auto& attempt = live.registration_attempt;
            !is_repeat && attempt && attempt->get_stage() > PublicationStage::reserved)
          log_message(fmt::format("deliver: this abandons the registration as {}, whose archive tags stay",
                                  attempt->get_entry_name()));
        if (!is_repeat) store_review(live, context, digest, key, change);
        record_spend(change, derived.spend, context.calls.front());
      });
  if (had_failed) ensure_queued(registry, std::array{id.str()});
  close_abandoned_pull_request(registry, after);
  if (started_at) record_duration(registry, *started_at);
  if (key) provenance::sign_packet(stage, *key);
  stage.write_file("review-sha256", digest.str() + "\n");
  stage.log_event(fmt::format("Delivered the review of {}", id));
  return {Json::make_object({{"id", id}, {"review_sha256", digest}}), digest.str()};
}

Delivery deliver_failure(const Args& args, provenance::Stage& stage) {
  const auto request = stage.load<review::ReviewRequest>();
  const auto failure = stage.load<RenderFailure>();
  const Json report = stage.load<Json>(review::MechanicalReport::kFile);
  Registry(args, request.registry)
      .update_submission(
          request.submission_id, "Fail the verification of",
          [&](const Submission& live, StateChange& change) {
            if (live.status == status::kVerificationFailed) return;
            require_reviewable(live);
            require_matching_report(live, report);
            if (live.render_receipt)
              throw make_setup_error("render.contradicted",
                                     fmt::format("the source of {} has been rendered before", live.id),
                                     "find out what changed in the renderer");
            JsonDocument<StoredFailure> header;
            header.set(&StoredFailure::schema_version, 1);
            header.set(&StoredFailure::mode, "full");
            header.set(&StoredFailure::phase, "verification");
            header.set(&StoredFailure::profile_version, nullptr);
            change.set_json(&Submission::failure, merge_objects(header.get_json(), to_json(failure)));
            change.set_status(status::kVerificationFailed, "The source cannot be rendered as it is");
          });
  stage.log_event(fmt::format("Told the submitter of {} why it cannot be rendered", request.submission_id));
  return {Json::make_object({{"id", request.submission_id}, {"status", status::kVerificationFailed}}),
          std::string(status::kVerificationFailed)};
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const bool failed = stage.contains(RenderFailure::kFile);
  const auto [result, text] = failed ? deliver_failure(args, stage) : deliver_review(args, stage);
  stage.save(result, "delivery.json");
  stage.commit();
  args.print_result(result, text + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
