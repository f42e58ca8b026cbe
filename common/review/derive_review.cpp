#include "review/derive_review.hpp"

#include "core/schema/schema.hpp"

namespace referee::review {
namespace {

void require_policy_schema(const Json& document, std::string_view name, const ReviewContext& context,
                           const RelativePath& schema) {
  const std::string origin = "policy/" + schema.str();
  if (const auto violation = find_schema_violation(document, context.load_policy_document(schema), origin)) {
    throw make_setup_error("review.schema", fmt::format("{} violates {}: {}", name, origin, *violation),
                           "make the policy's rubric and schemas agree");
  }
}

}  // namespace

DerivedReview derive_review(ReviewContext& context) {
  if (has_unfinished_call(context.packet)) {
    throw make_setup_error(
        "review.unanswered",
        fmt::format("the last run of the review of {} did not finish", context.submission.submission_id),
        "run it again: " + context.request.format_resume_command());
  }
  std::vector<EngineCall> accepted_calls;
  Instant finished_at;
  for (const RubricStep* step : context.list_planned_steps())
    finished_at = std::max(finished_at, accepted_calls.emplace_back(context.load_answer(*step)).ended_at);
  const std::string model = context.request.engine.get_model_id();
  Json review = to_json(
      Review{.submission_id = context.submission.submission_id,
             .source = {.repository = context.submission.repository, .commit = context.submission.commit},
             .mechanical_report = context.packet.load<VerificationRun>().workflow_url,
             .policy_commit = context.request.policy_commit,
             .reviewed_at = finished_at,
             .reviewer_models = {model},
             .checks = Json::Array(context.answers.begin(), context.answers.end() - 1)});
  for (const auto& [key, value] : context.answers.back().get_members()) review.set(key, value);

  DerivedReview derived{.review = review,
                        .public_review = make_public_review(review),
                        .spend = make_spend_record(model, accepted_calls, context.calls)};
  require_policy_schema(derived.review, "the review", context, context.rubric.review_schema);
  require_policy_schema(derived.public_review, "the public review", context,
                        context.rubric.public_review_schema);
  return derived;
}

DerivedReview verify_stored_review(ReviewContext& context) {
  DerivedReview derived = derive_review(context);
  for (const auto& [name, document] : {std::pair{Review::kFile, &derived.review},
                                       {Review::kPublicFile, &derived.public_review},
                                       {kSpendFile, &derived.spend}}) {
    if (context.packet.load<Json>(name) != *document) {
      throw make_setup_error("review.not_derived",
                             fmt::format("{} differs from the one derived from the answers in raw/", name),
                             "rerun synthesize");
    }
  }
  return derived;
}

}  // namespace referee::review
