// Codex has a shell tool, which it makes read-only with a second sandbox nested inside referee's.
#include "core/base/text.hpp"
#include "llm/engines/client.hpp"

namespace referee::llm {
namespace {

constexpr std::string_view kCapabilityVariable = "REFEREE_BROKER_CAPABILITY";
const std::string kSchemaFile = "/schema.json";

// Disables each feature that loads instructions from outside the prompt or adds tools.
constexpr auto kIsolationSettings = std::to_array<std::string_view>(
    {"project_doc_max_bytes=0", "project_root_markers=[]", "skills.include_instructions=false",
     "skills.bundled.enabled=false", "web_search=\"disabled\"", "agents.enabled=false",
     "analytics.enabled=false", "features.apps=false", "features.goals=false", "features.hooks=false",
     "features.image_generation=false", "features.multi_agent=false", "features.plugins=false",
     "features.shell_snapshot=false", "features.skill_search=false", "features.tool_suggest=false"});

void add_setting(system::SandboxJob& job, std::string_view setting) {
  job.command.insert(job.command.end(), {"-c", std::string(setting)});
}

// Probes the nested sandbox. If it cannot start, every shell call fails but Codex still returns an answer.
void prepare_codex_job(system::SandboxJob& job) {
  job.may_nest = true;
  job.environment["CODEX_HOME"] = "/home";
  system::SandboxJob probe = job;
  probe.command.insert(probe.command.end(), {"sandbox", "-c", "sandbox_mode=\"read-only\"", "--", "/bin/sh",
                                             "-c", "true >/tmp/written || echo confined"});
  const system::SandboxResult result = system::run_sandboxed(probe);
  if (result.has_succeeded() && trim(result.stdout_text) == "confined") return;
  throw make_setup_error(
      "engine.no_shell",
      fmt::format(
          "Codex cannot run its read-only shell, so it could not read the source: `codex sandbox` {}",
          result.has_succeeded() ? "did not block a write" : result.describe_termination(probe.limits)),
      "allow nested user namespaces (see docs/sandbox.md), or use --engine claude")
      .with_evidence(system::get_last_lines(result.stderr_text, 4));
}

void configure_codex_request(system::SandboxJob& job, const std::string& model, const EngineConfig& config,
                             const EngineRequest& request, const BrokerAccess& broker) {
  job.directory = "/workspace";
  job.mounts.push_back({.source = request.source_directory, .target = job.directory});
  // Codex loads a skill from these directories when the prompt contains `$name`, as quoted evidence may. No
  // setting disables that, so the directories are hidden.
  for (const auto* directory : {".agents", ".codex"}) {
    if (is_directory(request.source_directory / directory))
      job.hidden_directories.push_back(fmt::format("{}/{}", job.directory, directory));
  }
  job.files[kSchemaFile] = write_json(request.schema, JsonLayout::line);
  job.environment[std::string(kCapabilityVariable)] = broker.capability;
  job.command.insert(job.command.end(), {"exec", "--sandbox", "read-only", "--ephemeral",
                                         "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check",
                                         "--json", "--output-schema", kSchemaFile, "--model=" + model});
  for (const auto setting : kIsolationSettings) add_setting(job, setting);
  add_setting(job, fmt::format(R"(shell_environment_policy.exclude=["{}"])", kCapabilityVariable));
  add_setting(job, "model_provider=\"broker\"");
  // The broker enforces the idle timeout, so the client's is set to a day.
  add_setting(
      job,
      fmt::format(
          R"(model_providers.broker={{name="broker",base_url="{}/v1",wire_api="responses",env_key="{}",stream_idle_timeout_ms=86400000}})",
          broker.origin, kCapabilityVariable));
  if (config.reasoning_effort) add_setting(job, "model_reasoning_effort=" + *config.reasoning_effort);
  job.command.emplace_back("-");
}

// Reads the answer from the JSONL event stream, so that the sandbox needs no writable host directory.
ClientOutput parse_codex_output(std::string_view output) {
  ClientOutput parsed{.events = std::string(output)};
  for (const auto line : split(output, '\n')) {
    Json event;
    try {
      event = parse_json(line, "an event");
    } catch (const Error&) {
      continue;
    }
    const std::string& type = event["type"].get_string();
    if (type == "item.completed" && event["item"]["type"].get_string() == "agent_message")
      parsed.answer = event["item"]["text"].get_string();
    if (type == "thread.started") parsed.thread_id = event["thread_id"].get_string();
    if (type == "turn.completed") parsed.turns.push_back(event["usage"]);
    if (type == "turn.failed") parsed.error_message = event["error"]["message"].get_string();
  }
  return parsed;
}

}  // namespace

const ModelClient& get_codex_client() {
  static const ModelClient client{
      .name = "codex",
      .package = "@openai/codex",
      .package_directory = fmt::format("@openai/codex-{}/vendor/{}", kNpmPlatform, kRustPlatform),
      .program = "bin/codex",
      .version_format = "codex-cli {}",
      .prepare_job = prepare_codex_job,
      .configure_request = configure_codex_request,
      .parse_output = parse_codex_output};
  return client;
}

}  // namespace referee::llm
