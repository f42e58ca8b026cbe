#include <unistd.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/cli/tool.hpp"
#include "core/json/or_empty.hpp"
#include "core/regex/regex.hpp"
#include "proof/project/proof_report.hpp"
#include "review/prompt.hpp"
#include "rules.hpp"

namespace referee::review {
namespace {

const Usage kUsage{
    .name = "checklist",
    .summary =
        "The engine that reviews by fixed rules, with no model: a prompt on stdin, the source in the current "
        "directory, an answer on stdout.",
    .example = "cd .referee/ID/source && referee checklist < ../prompts/documentation.md",
};

constexpr int kCleanScore = 5;
constexpr int kWarningScore = 3;
constexpr int kErrorScore = 2;

// A JSON line of the prompt (see review/prompt.hpp). Each kind of line has some of these keys.
struct PromptLine {
  std::optional<std::string> step;
  Json answer_schema;
  OrEmpty<std::vector<std::string>> step_scores;
  std::optional<std::string> input_name;
  std::optional<std::string> input_text;
  REFEREE_RECORD(JsonField("step", step), JsonField("answer_schema", answer_schema),
                 JsonField("scores_owned", step_scores), JsonField("name", input_name),
                 JsonField("untrusted_text", input_text))
};

// An item of the input `all_previous_results`.
struct PreviousResult {
  std::map<std::string, std::optional<int>> scores;
  std::vector<Finding> findings;
  REFEREE_RECORD(JsonField("scores", scores), JsonField("findings", findings))
};

// The field of a mechanical report that only a proof has.
struct ReportComparator {
  std::optional<proof::Comparator> comparator;
  REFEREE_RECORD(JsonField("comparator", comparator))
};

struct Assignment {
  std::string step;
  std::vector<std::pair<std::string, Severity>> rules;
  std::vector<std::string> answer_scores;  // every key of `scores` in the answer
  std::vector<std::string> step_scores;    // those that this step gives
  std::map<std::string, std::string> evidence;

  [[nodiscard]] Json parse_input(const std::string& name) const {
    if (evidence.contains(name)) return parse_json(evidence.at(name), name);
    throw make_setup_error("checklist.no_input",
                           fmt::format("the prompt of the step `{}` has no input `{}`", step, name),
                           "add it to the step's inputs in the rubric");
  }
};

// The policy's prompt lists the rules, each as a bullet that starts "- `NAME` (SEVERITY)".
Assignment parse_assignment(std::string_view prompt) {
  const Regex bullet(R"(^- `[^`]+` \((?:warning|error)\))");
  Assignment assignment;
  bool is_after_policy = false;
  for (const auto line : split(prompt, '\n')) {
    is_after_policy = is_after_policy || line == kAssignmentHeading;
    if (const auto rule = is_after_policy ? std::nullopt : bullet.search(line)) {
      assignment.rules.emplace_back(split(*rule, '`')[1],
                                    rule->ends_with("(error)") ? Severity::error : Severity::warning);
    }
    if (!is_after_policy || !line.starts_with('{')) continue;
    const auto fields = parse_record<PromptLine>(line, "the prompt");
    if (fields.step) assignment.step = *fields.step;
    if (fields.input_text) assignment.evidence[fields.input_name.value_or("")] = *fields.input_text;
    if (fields.answer_schema.is_null()) continue;
    assignment.answer_scores =
        get_keys(fields.answer_schema.resolve_pointer("/properties/scores/properties").get_members());
    assignment.step_scores = fields.step_scores;
  }
  return assignment;
}

StepResult apply_rules(const Assignment& assignment) {
  if (assignment.rules.empty()) {
    throw make_setup_error("checklist.no_rules",
                           fmt::format("the prompt of `{}` names no rule", assignment.step),
                           "list some, or review with a model");
  }
  const ReviewedPackage package(".", assignment.parse_input("mechanical_report"));
  StepResult result{.step = assignment.step,
                    .sources_checked = {std::string(MechanicalReport::kFile), "the package's files"}};
  std::vector<std::string> rule_names;
  for (const auto& [name, severity] : assignment.rules) {
    rule_names.push_back(name);
    for (auto& [evidence, message] : get_rule(name)(package)) {
      result.findings.push_back(
          {.severity = severity, .evidence = std::move(evidence), .message = std::move(message)});
      result.outcome =
          std::max(result.outcome, severity == Severity::error ? StepOutcome::failure : StepOutcome::warning);
    }
  }
  result.summary = fmt::format("Applied the fixed rules {}: {}.", join(rule_names, ", "),
                               format_count(result.findings.size(), "finding"));
  for (const auto& claim : package.ledger.claims) result.declarations_checked.push_back(claim.id);
  if (const auto comparator = from_json<ReportComparator>(package.report, MechanicalReport::kFile).comparator)
    result.declarations_checked.append_range(comparator->list_targets());
  for (const auto& name : assignment.answer_scores) result.scores[name] = std::nullopt;
  constexpr std::array kScoresByOutcome{kCleanScore, kWarningScore, kErrorScore};
  for (const auto& name : assignment.step_scores)
    result.scores[name] = kScoresByOutcome.at(static_cast<std::size_t>(result.outcome));
  return result;
}

Synthesis make_synthesis(const Assignment& assignment) {
  Synthesis synthesis;
  const std::string input_name = "all_previous_results";
  for (const auto& result :
       from_json<std::vector<PreviousResult>>(assignment.parse_input(input_name), input_name)) {
    for (const auto& [name, score] : result.scores) {
      if (score && std::ranges::contains(assignment.answer_scores, name)) synthesis.scores[name] = *score;
    }
    for (const auto& finding : result.findings) {
      synthesis.warnings.push_back(finding.message);
      if (finding.severity == Severity::error) synthesis.requested_changes.push_back(finding.message);
    }
  }
  const std::size_t blocking_count = synthesis.requested_changes.size();
  if (blocking_count > 0) synthesis.outcome = ReviewOutcome::revision_required;
  synthesis.summary = fmt::format(
      "The checklist engine found {} and {}. It applies fixed rules and no model, so it has not judged "
      "whether the work is sound or shows what its authors say.",
      format_count(blocking_count, "blocking problem"),
      format_count(synthesis.warnings.size() - blocking_count, "lesser point"));
  return synthesis;
}

ExitCode run(const Args& /*args*/) {
  const Assignment assignment =
      parse_assignment(read_all(Fd(dup(STDIN_FILENO)), "the prompt", 4 * kMaxDocumentBytes));
  print(write_json(assignment.step == "synthesis" ? to_json(make_synthesis(assignment))
                                                  : to_json(apply_rules(assignment))));
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::review

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::review::kUsage, referee::review::run);
}
