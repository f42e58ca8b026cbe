#include "review/answer_validator.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/schema/schema.hpp"
#include "review/answer_schema.hpp"

namespace referee::review {
namespace {

constexpr int kMaxFailingScore = 2;

// The extra key in the answer to a step that has `requires_description_coverage`.
struct DescriptionCoverage {
  struct Item {
    std::string declaration;
    std::string coverage;
    REFEREE_RECORD(JsonField("declaration", declaration), JsonField("coverage", coverage))
  };
  std::vector<Item> items;
  REFEREE_RECORD(JsonField("description_coverage", items))
};

void require_rule(bool is_satisfied, std::string_view rule, std::string_view step, std::string_view reason) {
  if (is_satisfied) return;
  throw Error(ExitCode::rejected, ErrorOwner::provider, fmt::format("review.{}", replace_all(rule, "-", "_")),
              fmt::format("the answer for `{}` breaks the rubric's rule `{}`: {}", step, rule, reason),
              "run the review again; the passes already accepted are kept");
}

std::string format_outcome_conflict(const Rubric& rubric, std::string_view score_name) {
  return fmt::format("`outcome` is not severe enough for `scores.{}`; the rubric's minimum score is {}",
                     score_name, rubric.minimum_score);
}

bool has_error_finding(const StepResult& result) {
  return std::ranges::contains(result.findings, Severity::error, &Finding::severity);
}

std::vector<std::string> list_finding_messages(std::span<const StepResult> results) {
  std::vector<std::string> messages;
  for (const auto& result : results) {
    for (const auto& finding : result.findings) messages.push_back(finding.message);
  }
  return messages;
}

std::optional<int> find_score(std::span<const StepResult> results, const std::string& name) {
  for (const auto& result : results) {
    if (const auto score = result.scores.at(name)) return score;
  }
  return std::nullopt;
}

}  // namespace

Json AnswerValidator::accept_answer(const RubricStep& step, Json answer) {
  const std::string origin = fmt::format("the answer for `{}`", step.id);
  secrets_.require_no_secret(answer, origin);
  check_max_scores(step, answer);
  const auto require_schema = [&](const Json& schema) {
    const auto violation = find_schema_violation(answer, schema, "the schema of a step");
    require_rule(!violation, "schema", step.id.str(), violation.value_or(""));
  };
  if (const auto& adapter = rubric_.answer_adapter; adapter && adapter->needs_conversion(answer)) {
    require_schema(make_request_schema(rubric_, step));
    answer = adapter->to_stored_format(answer);
  }
  require_schema(make_stored_schema(rubric_, step));
  if (step.is_synthesis()) {
    check_synthesis(from_json<Synthesis>(answer, origin));
    return answer;
  }
  auto result = from_json<StepResult>(answer, origin);
  check_step(step, result);
  check_descriptions(step, answer, result.outcome);
  check_scores(step, result);
  results_.push_back(std::move(result));
  return answer;
}

void AnswerValidator::accept_review(const Json& review) {
  secrets_.require_no_secret(review, "the review");
  require_rule(review["checks"].get_if<Json::Array>() != nullptr, "schema", "synthesis",
               "`checks` must be an array");
  for (const auto& check : review["checks"].get_items()) {
    const RubricStep* step = rubric_.find_step(check["step"].get_string());
    require_rule(step != nullptr && !step->is_synthesis(), "required-steps",
                 truncate_utf8(check["step"].get_string(), 80), "the rubric has no such step");
    if (step != nullptr) accept_answer(*step, check);
  }
  Json synthesis = Json::make_object();
  for (const auto& key : get_keys(to_json(Synthesis{}).get_members())) synthesis.set(key, review[key]);
  accept_answer(rubric_.steps.back(), synthesis);
}

// Runs before schema validation, so that a score above its limit is reported as `review.score_ceiling`.
void AnswerValidator::check_max_scores(const RubricStep& step, const Json& answer) const {
  for (const auto& [name, max_score] : rubric_.max_scores) {
    require_rule(
        !std::ranges::contains(step.get_score_keys(), name) ||
            answer["scores"][name].get_number().value_or(0) <= max_score,
        "score-ceiling", step.id.str(),
        fmt::format("`scores.{}` cannot be above {} from an engine without web research", name, max_score));
  }
}

void AnswerValidator::check_descriptions(const RubricStep& step, const Json& answer,
                                         StepOutcome outcome) const {
  if (!step.requires_description_coverage.value_or(false)) return;
  std::vector<std::string> described;
  for (const auto& item : from_json<DescriptionCoverage>(answer, step.id.str()).items) {
    described.push_back(item.declaration);
    require_rule(item.coverage != "missing" || outcome == StepOutcome::failure, "coverage", step.id.str(),
                 "a declaration that is `missing` in `description_coverage` must fail the step");
  }
  require_rule(
      described == coverage_.declarations, "coverage", step.id.str(),
      "`description_coverage` must have exactly, in order: " + format_truncated_list(coverage_.declarations));
}

void AnswerValidator::check_step(const RubricStep& step, const StepResult& result) const {
  const std::string& id = step.id.str();
  require_rule(result.step == id, "schema", id, fmt::format("`step` must be `{}`", id));
  require_rule(!std::ranges::contains(results_, id, &StepResult::step), "required-steps", id,
               "the step is answered twice");
  require_rule(
      !step.requires_declaration_coverage.value_or(false) ||
          result.declarations_checked == coverage_.declarations,
      "coverage", id,
      "`declarations_checked` must be exactly, in order: " + format_truncated_list(coverage_.declarations));
  require_rule(
      !step.requires_classification_coverage.value_or(false) || result.codes_checked == coverage_.codes,
      "coverage", id, "`codes_checked` must be exactly, in order: " + format_truncated_list(coverage_.codes));

  if (rubric_.uses_legacy_rules) return;

  std::set<std::string> normalized_messages;
  for (const auto& message : list_finding_messages(results_))
    normalized_messages.insert(fold_case(collapse_whitespace(message)));
  for (std::size_t i = 0; i < result.findings.size(); ++i) {
    require_rule(
        normalized_messages.insert(fold_case(collapse_whitespace(result.findings[i].message))).second,
        "no-repeats", id, fmt::format("`findings.{}.message` repeats an earlier finding", i));
  }
  StepOutcome expected_outcome = result.findings.empty() ? StepOutcome::neutral : StepOutcome::warning;
  if (has_error_finding(result)) expected_outcome = StepOutcome::failure;
  require_rule(result.outcome == expected_outcome, "step-outcome", id,
               "`outcome` does not follow from the severities in `findings`");
}

void AnswerValidator::check_scores(const RubricStep& step, const StepResult& result) const {
  for (const auto& [name, score] : result.scores) {
    if (!score) continue;
    const bool is_below_minimum = *score < rubric_.minimum_score;
    const bool has_failed = result.outcome == StepOutcome::failure;
    const std::string reason = format_outcome_conflict(rubric_, name);
    require_rule(
        rubric_.uses_legacy_rules || ((!is_below_minimum || result.outcome != StepOutcome::neutral) &&
                                      (*score > kMaxFailingScore || has_failed)),
        "step-score", step.id.str(), reason);
    require_rule(!is_below_minimum || has_failed ||
                     !std::ranges::contains(rubric_.mandatory_reject_below_minimum, name),
                 "mandatory-reject", step.id.str(), reason);
  }
}

void AnswerValidator::check_synthesis(const Synthesis& synthesis) const {
  for (const auto& step : rubric_.steps) {
    require_rule(!step.required || step.is_synthesis() ||
                     std::ranges::count(results_, step.id.str(), &StepResult::step) == 1,
                 "required-steps", "synthesis", fmt::format("the step `{}` is missing", step.id));
  }
  for (const auto& [name, score] : synthesis.scores) {
    require_rule(score == find_score(results_, name), "scores-copied", "synthesis",
                 fmt::format("`scores.{}` must equal the score that its step gave", name));
  }
  require_rule(synthesis.warnings == list_finding_messages(results_), "warnings-copied", "synthesis",
               "`warnings` must be every finding's message, word for word and in order");
  check_outcome(synthesis);
}

void AnswerValidator::check_outcome(const Synthesis& synthesis) const {
  for (const auto& name : rubric_.mandatory_reject_below_minimum) {
    require_rule(
        synthesis.scores.at(name) >= rubric_.minimum_score || synthesis.outcome == ReviewOutcome::rejected,
        "mandatory-reject", "synthesis", format_outcome_conflict(rubric_, name));
  }
  const auto require_outcome = [](bool is_satisfied, std::string_view reason) {
    require_rule(is_satisfied, "final-outcome", "synthesis", reason);
  };
  if (synthesis.outcome == ReviewOutcome::neutral) {
    require_outcome(!std::ranges::contains(results_, StepOutcome::failure, &StepResult::outcome),
                    "`outcome` overrides a failed step");
    for (const auto& name : rubric_.list_score_names()) {
      require_outcome(!rubric_.uses_legacy_rules ||
                          find_score(results_, name).value_or(rubric_.minimum_score) >= rubric_.minimum_score,
                      format_outcome_conflict(rubric_, name));
    }
  }
  if (rubric_.uses_legacy_rules) return;
  if (synthesis.outcome == ReviewOutcome::neutral)
    return require_outcome(synthesis.requested_changes.empty(),
                           "`requested_changes` must be empty with this `outcome`");
  require_outcome(!synthesis.warnings.empty(), "this `outcome` needs a finding");
  require_outcome(synthesis.outcome == ReviewOutcome::rejected || !synthesis.requested_changes.empty(),
                  "this `outcome` needs `requested_changes`");
}

}  // namespace referee::review
