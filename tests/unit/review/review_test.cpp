#include "../support.hpp"
#include "core/fs/file.hpp"
#include "core/hash/sha256.hpp"

#include "review/answer_validator.hpp"
#include "review/load_rubric.hpp"

namespace referee {
namespace {

Json load_policy_file(std::string_view path) {
  return parse_json(read_file(get_product_root() / "policies" / path, kMaxDocumentBytes), path);
}

// The answers of a review under the default checklist rubric. They are valid until a test modifies them.
struct ReviewFixture {
  review::Rubric rubric =
      review::load_rubric(load_policy_file("review/rubrics/study-checklist.json"), "rubric");
  std::vector<review::StepResult> steps;
  review::Synthesis synthesis{.summary = "Fine."};

  ReviewFixture() {
    for (const auto& step_id : rubric.list_score_names()) {
      review::StepResult& step = steps.emplace_back(review::StepResult{
          .step = step_id, .summary = "Fine.", .sources_checked = {"x"}, .declarations_checked = {"a", "b"}});
      for (const auto& name : rubric.list_score_names())
        step.scores[name] = name == step_id ? std::optional(5) : std::nullopt;
      synthesis.scores[step_id] = 5;
    }
  }
  void add_finding(std::size_t step, review::Severity severity, const std::string& message) {
    steps.at(step).findings.push_back({.severity = severity, .evidence = "here", .message = message});
    steps.at(step).outcome =
        severity == review::Severity::error ? review::StepOutcome::failure : review::StepOutcome::warning;
    synthesis.warnings.push_back(message);
  }
  void set_score(std::size_t step, int value) {
    steps.at(step).scores[steps.at(step).step] = synthesis.scores[steps.at(step).step] = value;
  }

  [[nodiscard]] std::string validate() const {
    return get_error_message([&] {
      review::AnswerValidator validator(rubric, {.declarations = {"a", "b"}});
      for (const auto& step : steps) validator.accept_answer(*rubric.find_step(step.step), to_json(step));
      validator.accept_answer(rubric.steps.back(), to_json(synthesis));
    });
  }
};

std::string validate_modified_review(const std::function<void(ReviewFixture&)>& modify) {
  ReviewFixture fixture;
  modify(fixture);
  return fixture.validate();
}

TEST(AnswerValidator, AcceptsConsistentReviewsWithAndWithoutFindings) {
  ReviewFixture fixture;
  EXPECT_EQ(fixture.validate(), "accepted");
  fixture.add_finding(0, review::Severity::warning, "Minor.");
  fixture.set_score(0, 3);
  EXPECT_EQ(fixture.validate(), "accepted");
  fixture.add_finding(1, review::Severity::error, "Major.");
  EXPECT_THAT(fixture.validate(), StartsWith("review.final_outcome"));
  fixture.synthesis.outcome = review::ReviewOutcome::revision_required;
  EXPECT_THAT(fixture.validate(), HasSubstr("`requested_changes`"));
  fixture.synthesis.requested_changes = {"Fix it."};
  EXPECT_EQ(fixture.validate(), "accepted");
}

TEST(AnswerValidator, RejectsEachInconsistencyWithItsErrorCode) {
  EXPECT_THAT(
      validate_modified_review([](ReviewFixture& fixture) { fixture.steps[0].scores["portability"] = 5; }),
      HasSubstr("`scores.portability`"));
  EXPECT_THAT(validate_modified_review(
                  [](ReviewFixture& fixture) { fixture.steps[0].declarations_checked = {"b", "a"}; }),
              StartsWith("review.coverage"));
  EXPECT_THAT(validate_modified_review([](ReviewFixture& fixture) { fixture.steps.pop_back(); }),
              StartsWith("review.required_steps"));
  EXPECT_THAT(
      validate_modified_review([](ReviewFixture& fixture) { fixture.synthesis.scores["portability"] = 4; }),
      StartsWith("review.scores_copied"));
  EXPECT_THAT(
      validate_modified_review([](ReviewFixture& fixture) { fixture.synthesis.warnings = {"Invented."}; }),
      StartsWith("review.warnings_copied"));
  EXPECT_THAT(validate_modified_review(
                  [](ReviewFixture& fixture) { fixture.steps[1].outcome = review::StepOutcome::warning; }),
              StartsWith("review.step_outcome"));
  EXPECT_THAT(validate_modified_review([](ReviewFixture& fixture) { fixture.set_score(1, 3); }),
              StartsWith("review.step_score"));
  EXPECT_THAT(validate_modified_review([](ReviewFixture& fixture) {
                fixture.synthesis.outcome = review::ReviewOutcome::rejected;
              }),
              HasSubstr("needs a finding"));
}

TEST(AnswerValidator, RejectsDuplicateFindingAfterCaseFolding) {
  ReviewFixture fixture;
  fixture.add_finding(0, review::Severity::warning, "Maß  wrong");
  fixture.add_finding(1, review::Severity::warning, " MASS wrong");
  EXPECT_THAT(fixture.validate(), StartsWith("review.no_repeats"));
}

TEST(AnswerValidator, RequiresRejectionForMandatoryScoreBelowMinimum) {
  ReviewFixture fixture;
  fixture.rubric.mandatory_reject_below_minimum = {"verification"};
  fixture.add_finding(0, review::Severity::error, "Major.");
  fixture.set_score(0, 3);
  fixture.synthesis.outcome = review::ReviewOutcome::revision_required;
  fixture.synthesis.requested_changes = {"Fix it."};
  EXPECT_THAT(fixture.validate(), StartsWith("review.mandatory_reject"));
  fixture.synthesis.outcome = review::ReviewOutcome::rejected;
  EXPECT_EQ(fixture.validate(), "accepted");
}

TEST(AnswerValidator, RejectsApiKeyWithoutQuotingIt) {
  const std::string key_suffix(20, 'q');
  EXPECT_EQ(validate_modified_review(
                [&](ReviewFixture& fixture) { fixture.steps[0].summary = "a task-" + key_suffix; }),
            "accepted");
  const std::string error = validate_modified_review(
      [&](ReviewFixture& fixture) { fixture.steps[0].summary = "see sk-" + key_suffix; });
  EXPECT_THAT(error, StartsWith("review.credential"));
  EXPECT_THAT(error, testing::Not(HasSubstr(key_suffix)));
}

TEST(LoadRubric, RejectsInconsistentSteps) {
  const auto load_modified_rubric = [](const std::function<void(Json::Array&)>& modify) {
    Json rubric = load_policy_file("review/rubrics/study-checklist.json");
    modify(*rubric.find("steps")->get_if<Json::Array>());
    return get_error_message([&] { review::load_rubric(rubric, "r"); });
  };
  EXPECT_THAT(load_modified_rubric([](Json::Array& steps) { steps.pop_back(); }), HasSubstr("synthesis"));
  EXPECT_THAT(load_modified_rubric([](Json::Array& steps) { steps[1].set("id", "verification"); }),
              HasSubstr("two steps"));
  EXPECT_THAT(load_modified_rubric(
                  [](Json::Array& steps) { steps[1].set("score_keys", Json::make_array({"verification"})); }),
              HasSubstr("two owners"));
  EXPECT_THAT(
      load_modified_rubric([](Json::Array& steps) { steps[1].set("score_keys", Json::make_array()); }),
      HasSubstr("no required step owns"));
  EXPECT_THAT(load_modified_rubric(
                  [](Json::Array& steps) { steps[1].set("inputs", Json::make_array({"policy:../x"})); }),
              HasSubstr("unknown input"));
}

}  // namespace
}  // namespace referee
