// Validates answers against a rubric, with no I/O. A violation of the rule RULE throws `review.RULE`.
//
// Scores, outcomes and findings are private, so error messages name the field and the expected value, and do
// not quote the value in the answer.
#pragma once

#include "review/answers.hpp"
#include "review/rubrics/rubric.hpp"

namespace referee::review {

// Accumulates the answers of one review in step order, so that an invalid answer is rejected before the next
// step runs. `rubric` must outlive the validator.
class AnswerValidator {
 public:
  AnswerValidator(const Rubric& rubric, Coverage coverage, llm::SecretScanner secrets = {})
      : rubric_(rubric), coverage_(std::move(coverage)), secrets_(std::move(secrets)) {}

  // Validates `answer` against `step` and the earlier answers, and returns it in the stored format.
  Json accept_answer(const RubricStep& step, Json answer);
  // Calls accept_answer() for each of `checks` in a stored review.json, and then for its synthesis.
  void accept_review(const Json& review);

 private:
  void check_max_scores(const RubricStep& step, const Json& answer) const;
  void check_descriptions(const RubricStep& step, const Json& answer, StepOutcome outcome) const;
  void check_step(const RubricStep& step, const StepResult& result) const;
  void check_scores(const RubricStep& step, const StepResult& result) const;
  void check_synthesis(const Synthesis& synthesis) const;
  void check_outcome(const Synthesis& synthesis) const;

  const Rubric& rubric_;
  Coverage coverage_;
  llm::SecretScanner secrets_;
  std::vector<StepResult> results_;
};

}  // namespace referee::review
