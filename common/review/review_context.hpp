// The state of a review in progress: the packet's inputs, its rubric, and the answers so far.
#pragma once

#include "review/answer_validator.hpp"
#include "review/calls.hpp"
#include "review/evidence.hpp"

namespace referee::review {

// The packet-relative paths of the files that run-engine writes for one step.
struct PassFiles {
  explicit PassFiles(const RubricStep& step);

  std::string prompt;
  std::string raw_answer;
  std::string events;
  std::string result;
};

class ReviewContext {
 public:
  // Requires the outputs of fetch-mechanical and admit-case. Throws `rubric.invalid` for an unusable policy.
  explicit ReviewContext(provenance::Packet& packet);

  // Returns the required steps and the optional steps whose condition is met, in order. The synthesis is
  // last.
  [[nodiscard]] std::vector<const RubricStep*> list_planned_steps() const;
  // `name` is a key of `rubric.evidence`.
  [[nodiscard]] std::vector<EvidenceText> load_evidence(const std::string& name) const;
  // Parses the JSON file at `path` in the policy repository.
  [[nodiscard]] Json load_policy_document(const RelativePath& path) const;
  [[nodiscard]] PassKey make_pass_key(const RubricStep& step, std::string_view prompt) const;
  // Returns the latest call with `key`, or null if there is none or it has no accepted answer.
  [[nodiscard]] const EngineCall* find_accepted_call(const PassKey& key) const;
  // Returns whether the packet has an accepted answer to `step` whose inputs have not changed since.
  [[nodiscard]] bool is_answered(const RubricStep& step) const;

  // Reads the stored raw answer to `step`, passes it to accept_answer(), and returns the call that produced
  // it. Throws `review.unanswered` if there is none, and `review.not_derived` if the stored files disagree.
  const EngineCall& load_answer(const RubricStep& step);
  // Parses and validates `raw_answer`, appends it to `answers` and returns it. Call it in step order.
  const Json& accept_answer(const RubricStep& step, std::string_view raw_answer);

  provenance::Packet& packet;
  const ReviewRequest request;
  const SubmissionSummary submission;
  const Json mechanical_report;
  const Tree source;
  const Tree policy;
  const Rubric rubric;
  const llm::SecretScanner secrets;
  const std::vector<EngineCall> calls;
  std::vector<Json> answers;  // in step order; keys are in the engine's order

 private:
  [[nodiscard]] Rubric load_validated_rubric() const;

  AnswerValidator validator_;
};

}  // namespace referee::review
