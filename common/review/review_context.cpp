#include "review/review_context.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"
#include "core/regex/regex.hpp"
#include "review/answer_schema.hpp"
#include "review/load_rubric.hpp"

namespace referee::review {

PassFiles::PassFiles(const RubricStep& step)
    : prompt(fmt::format("prompts/{}.md", step.id)),
      raw_answer(fmt::format("raw/{}.txt", step.id)),
      events(fmt::format("raw/{}{}", step.id, kEventsExtension)),
      result(fmt::format("passes/{}.json", step.id)) {}

ReviewContext::ReviewContext(provenance::Packet& packet)
    : packet(packet),
      request(packet.load<ReviewRequest>()),
      submission(packet.load<SubmissionSummary>()),
      mechanical_report(packet.load<Json>(MechanicalReport::kFile)),
      source(packet.open_tree("source")),
      policy(packet.open_tree("policy")),
      rubric(load_validated_rubric()),
      secrets(llm::SecretScanner::from_environment(request.variables)),
      calls(load_calls(packet)),
      validator_(rubric, get_required_coverage(rubric, mechanical_report), secrets) {}

Json ReviewContext::load_policy_document(const RelativePath& path) const {
  if (policy.get_inventory().find(path.str()) == nullptr) {
    throw make_setup_error("rubric.invalid",
                           fmt::format("the policy has no {} at {:.12}", path, request.policy_commit.str()),
                           "check --rubric and --policy-ref, and run the review again");
  }
  return parse_json(policy.read_document(path.str()), "policy/" + path.str());
}

// Checks the files of every step and the review schema now, before the first pass is paid for.
Rubric ReviewContext::load_validated_rubric() const {
  const std::string origin = "policy/" + request.rubric.str();
  Rubric result = load_rubric(load_policy_document(request.rubric), origin);
  result.max_scores = llm::get_max_scores(request.research, request.engine.kind);
  std::vector<std::string> required_paths{result.public_review_schema.str()};
  for (const auto& step : result.steps) {
    required_paths.push_back(step.prompt.str());
    for (const auto& input : step.inputs) {
      if (input.starts_with(kPolicyInputPrefix))
        required_paths.push_back(input.substr(kPolicyInputPrefix.size()));
    }
  }
  for (const auto& path : required_paths) {
    if (policy.get_inventory().find(path) == nullptr)
      throw make_rubric_error(origin, fmt::format("the policy has no {}", path));
  }
  const Json properties = load_policy_document(result.review_schema)["properties"];
  if (properties["schema_version"]["const"] != Review::kVersion ||
      properties["outcome"]["enum"] != to_json(list_enum_names<ReviewOutcome>())) {
    throw make_rubric_error(
        origin,
        fmt::format("{} must have `schema_version` {} and the `outcome` values: {}", result.review_schema,
                    Review::kVersion, join(list_enum_names<ReviewOutcome>(), ", ")));
  }
  return result;
}

std::vector<const RubricStep*> ReviewContext::list_planned_steps() const {
  const auto is_condition_met = [&](const StepCondition& condition) {
    const Regex pattern(condition.pattern);
    return std::ranges::any_of(condition.inputs, [&](const std::string& input) {
      return std::ranges::any_of(load_evidence(input), [&](const EvidenceText& evidence) {
        return pattern.search(evidence.text).has_value();
      });
    });
  };
  std::vector<const RubricStep*> steps;
  for (const auto& step : rubric.steps) {
    if (step.required || is_condition_met(rubric.conditions.at(step.id.str()))) steps.push_back(&step);
  }
  return steps;
}

std::vector<EvidenceText> ReviewContext::load_evidence(const std::string& name) const {
  return read_evidence(name, rubric.evidence.at(name), source, mechanical_report);
}

PassKey ReviewContext::make_pass_key(const RubricStep& step, std::string_view prompt) const {
  return {.prompt_sha256 = compute_sha256(prompt),
          .schema_sha256 = compute_document_digest(make_request_schema(rubric, step)),
          .source_sha256 = source.get_inventory().tree_sha256,
          .engine = request.engine.resolve_default_model(),
          .research = request.allows_research(step.id.str()),
          .round = request.round};
}

const EngineCall* ReviewContext::find_accepted_call(const PassKey& key) const {
  const auto matches = std::ranges::find_last(calls, key, &EngineCall::key);
  return matches.empty() || !matches.front().answer ? nullptr : &matches.front();
}

bool ReviewContext::is_answered(const RubricStep& step) const {
  const provenance::Receipt* receipt = packet.find_producer(PassFiles(step).result);
  if (receipt == nullptr || packet.find_outdated_input(*receipt)) return false;
  // If run-engine was killed after recording a call, the receipt is from an earlier run and omits that call.
  return std::ranges::all_of(calls, [&](const EngineCall& call) {
    return call.step != step.id || receipt->inputs.contains(call.get_path());
  });
}

const EngineCall& ReviewContext::load_answer(const RubricStep& step) {
  const PassFiles files(step);
  if (!is_answered(step)) {
    throw make_setup_error(
        "review.unanswered",
        fmt::format("the packet has no current, accepted answer for the step `{}`", step.id),
        "run the review: " + request.format_resume_command());
  }
  const auto make_mismatch_error = [&](const std::string& file, std::string_view other) {
    return make_setup_error("review.not_derived", fmt::format("{} does not agree with {}", file, other),
                            "run the review again");
  };
  const Json stored_result = packet.load<Json>(files.result);
  const std::string raw_answer = packet.read_file(files.raw_answer);
  packet.read_file(files.prompt);
  const Digest& prompt_sha256 = packet.find_producer(files.prompt)->outputs.at(files.prompt);
  // The schema digest is not compared, because a later release may generate a different schema.
  const auto matches = std::ranges::find_last_if(calls, [&](const EngineCall& call) {
    llm::EngineConfig expected_engine = request.engine;
    // The provider's default model may have changed since the call.
    if (!expected_engine.model) expected_engine.model = call.key.engine.model;
    return call.answer == raw_answer && call.key.prompt_sha256 == prompt_sha256 &&
           call.key.engine == expected_engine;
  });
  if (matches.empty())
    throw make_mismatch_error(files.raw_answer,
                              fmt::format("any recorded call of {}", request.engine.get_model_id()));
  if (accept_answer(step, raw_answer) != stored_result)
    throw make_mismatch_error(files.result, files.raw_answer);
  return matches.front();
}

const Json& ReviewContext::accept_answer(const RubricStep& step, std::string_view raw_answer) {
  const std::string origin = fmt::format("the answer for `{}`", step.id);
  Json answer;
  try {
    constexpr std::size_t kMaxJsonValues = 200'000;  // bounds the memory used by validation
    answer = parse_json(raw_answer, origin, kMaxJsonValues);
  } catch (Error& error) {
    secrets.require_no_secret(raw_answer, origin);
    error.owner = ErrorOwner::provider;
    error.next_action = "the engine must print one JSON object and nothing else; run the review again";
    throw;
  }
  return answers.emplace_back(validator_.accept_answer(step, std::move(answer)));
}

}  // namespace referee::review
