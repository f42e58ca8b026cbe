#include "plan_request.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"
#include "core/schema/schema.hpp"
#include "languages/scripts/policy.hpp"
#include "llm/engines/engine.hpp"
#include "llm/engines/responses.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxListedFileCount = 2000;
constexpr std::size_t kMaxPromptFileBytes = 200'000;

// Some engines have no tool with which to read files, so the small ones are shown.
std::string describe_package(const Tree& source) {
  const languages::RunPolicy policy = languages::RunPolicy::load_default();
  std::string text;
  const auto& files = source.get_inventory().files;
  for (const auto& file : std::span(files).first(std::min(files.size(), kMaxListedFileCount))) {
    Json entry = Json::make_object({{"path", file.path}, {"bytes", file.bytes}});
    const bool is_prose_or_code =
        std::ranges::contains(std::array{"", ".md", ".yml"}, get_lowercase_extension(file.path.str())) ||
        (policy.find_runner_for_script(file.path.str()) != nullptr && !file.path.str().ends_with(".ipynb")) ||
        get_base_name(file.path.str()) == "package.json";
    if (is_prose_or_code && !get_base_name(file.path.str()).starts_with('.') &&
        text.size() < kMaxPromptFileBytes)
      entry.set("untrusted_start", to_utf8(source.read_prefix(file, 6000)));
    text += write_json(entry, JsonLayout::line) + '\n';
  }
  return text;
}

// Lists the reported results, so that the language model can choose among several analyses.
std::string describe_results(provenance::Stage& stage) {
  constexpr std::size_t kMaxResultCount = 30;
  Json::Array results;
  for (const auto& claim : stage.load<Claims>().claims) {
    if (results.size() < kMaxResultCount)
      results.emplace_back(
          truncate_utf8(fmt::format("{} in {}", claim.model.formula, claim.model.data), 300));
  }
  if (stage.contains(paper::PaperReading::kFile)) {
    for (const auto& statistic : stage.load<paper::PaperReading>().results) {
      if (results.size() < kMaxResultCount)
        results.emplace_back(truncate_utf8(statistic.location.before + statistic.location.excerpt, 300));
    }
  }
  return write_json(Json::make_object({{"untrusted_results", results}}), JsonLayout::line) + '\n';
}

LlmAnswer query_engine(const LlmSettings& llm_settings, const llm::EngineRequest& request) {
  const llm::EngineSettings settings{
      .engine = {from_json<llm::EngineKind>(llm_settings.engine.value_or(""), "--engine"),
                 llm_settings.command, llm_settings.model},
      .sandbox_limits = {.timeout_seconds = 900, .output_bytes = std::uint64_t{16} << 20},
      .usage_limits = {.max_requests = 60, .max_usd = 5},
      .variables = llm::load_default_variable_names()};
  llm::EngineResponse response =
      llm::Engine(settings).send_request(request, [](const llm::BrokerUsage& /*counts*/) {});
  if (response.failure && response.failure->code == "engine.ceiling")
    response.failure->next_action = "say how the code is run, with --run";
  if (response.failure) throw Error(*response.failure);
  Json answer = parse_json(response.answer, "the engine's answer");
  if (const auto violation = find_schema_violation(answer, request.schema, "the schema"))
    throw Error(ExitCode::retry, ErrorOwner::provider, "engine.no_answer",
                "the engine's answer does not fit the schema: " + *violation, "try again");
  return {{.model = settings.engine.get_model_id(),
           .thread_id = response.thread_id,
           .usage = response.broker_summary},
          std::move(answer)};
}

// The answer's `reason` is only displayed; it has no effect on the approval.
Proposal to_proposal(const LlmAnswer& llm_answer) {
  const Json& answer = llm_answer.answer;
  Proposal proposal{
      .reason = "A model says: " + truncate_utf8(collapse_whitespace(answer["reason"].get_string()), 500),
      .call = llm_answer.call};
  auto steps = from_json<std::vector<std::vector<std::string>>>(answer["commands"], "the answer");
  const std::string& cwd = answer["cwd"].get_string();
  const bool is_root = cwd.empty() || cwd == ".";
  if (!is_root && !normalize_relative_path(cwd))
    proposal.reason = fmt::format("A model proposed the directory `{}`, which is outside the package.",
                                  truncate_utf8(cwd, 200));
  if (steps.empty() || (!is_root && !normalize_relative_path(cwd))) return proposal;
  proposal.plan = {
      steps[0], is_root ? std::nullopt : normalize_relative_path(cwd), {steps.begin() + 1, steps.end()}};
  proposal.data = from_json<std::vector<std::string>>(answer["data"], "the answer");
  for (const Json& patch : answer["patches"].get_items())
    proposal.repairs.patches.push_back({normalize_relative_path(patch["file"].get_string())
                                            .value_or(RelativePath("a file outside the package")),
                                        patch["before"].get_string(), patch["after"].get_string()});
  return proposal;
}

}  // namespace

std::optional<Proposal> request_plan(provenance::Stage& stage, const LlmSettings& llm_settings,
                                     const Tree& source) {
  if (!llm_settings.engine && !llm_settings.recorded) return std::nullopt;
  const auto read_prompt_file = [](const char* name) {
    return read_file(get_product_root() / "policies/prompts" / name, kMaxDocumentBytes);
  };
  const std::string schema = read_prompt_file("investigate.schema.json");
  const std::string instructions = read_prompt_file("investigate.md") + "\n" + schema;
  // The directory of a package that is pinned in place also has the files that admission excluded.
  std::optional<TemporaryDirectory> copy;
  if (source.get_inventory().location) source.copy_to(Directory(copy.emplace(stage.get_path()).get_path()));
  const llm::EngineRequest request{instructions + "\n" + describe_results(stage) + describe_package(source),
                                   parse_json(schema, "the schema"),
                                   copy ? absolute(copy->get_path()) : source.get_verified_root()};
  LlmQuery query{"investigate", compute_sha256(instructions).str().substr(0, 12),
                 compute_sha256(request.prompt + source.get_inventory().tree_sha256.str())};
  if (llm_settings.engine) query.send_live_request = [&] { return query_engine(llm_settings, request); };
  const auto answer = query_llm(stage, llm_settings, query);
  return answer ? std::optional(to_proposal(*answer)) : std::nullopt;
}

}  // namespace referee::audit
