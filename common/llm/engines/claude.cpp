// Claude Code runs without file or shell tools, so the source is not mounted: its only input is the prompt.
#include "llm/engines/client.hpp"

namespace referee::llm {
namespace {

void prepare_claude_job(system::SandboxJob& job) {
  job.environment["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1";
}

void configure_claude_request(system::SandboxJob& job, const std::string& model, const EngineConfig& config,
                              const EngineRequest& request, const BrokerAccess& broker) {
  job.directory = "/tmp";
  job.environment.insert(
      {{"ANTHROPIC_BASE_URL", broker.origin},
       {"ANTHROPIC_API_KEY", broker.capability},
       {"ANTHROPIC_DEFAULT_HAIKU_MODEL", model},  // the model for auxiliary requests
       {"CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"},  // otherwise `@path` in a submission reads that file
       {"CLAUDE_CODE_MAX_RETRIES", "4"},
       {"MAX_STRUCTURED_OUTPUT_RETRIES", "1"}});
  // WebFetch is excluded because it connects from the client's host. WebSearch runs at the provider.
  const std::string tools = request.allows_research ? "WebSearch" : "";
  job.command.insert(job.command.end(),
                     {"--print", "--safe-mode", "--no-session-persistence", "--strict-mcp-config",
                      "--disable-slash-commands", "--setting-sources=", "--permission-mode=dontAsk",
                      "--tools=" + tools, "--allowedTools=" + tools, "--output-format=json",
                      "--json-schema=" + write_json(request.schema, JsonLayout::line), "--model=" + model});
  if (config.reasoning_effort) job.command.push_back("--effort=" + *config.reasoning_effort);
}

// The output of `claude --print --output-format=json`.
struct ClaudeResult {
  std::optional<std::string> session_id;
  std::optional<bool> is_error;
  std::optional<std::string> subtype;
  std::optional<std::string> text;
  Json errors;
  Json structured_output;
  REFEREE_RECORD(JsonField("session_id", session_id), JsonField("is_error", is_error),
                 JsonField("subtype", subtype), JsonField("result", text), JsonField("errors", errors),
                 JsonField("structured_output", structured_output))
};

ClientOutput parse_claude_output(std::string_view output) {
  ClientOutput parsed{.events = std::string(output)};
  ClaudeResult result;
  try {
    result = parse_record<ClaudeResult>(output, "Claude Code's result");
  } catch (const Error&) {
    return parsed;
  }
  parsed.thread_id = result.session_id;
  if (result.is_error.value_or(true)) {
    parsed.violates_schema = result.subtype == "error_max_structured_output_retries";
    parsed.error_message = result.text.value_or(write_json(result.errors, JsonLayout::line));
  } else if (result.structured_output.is_null()) {
    parsed.answer = result.text.value_or("");
  } else {
    parsed.answer = write_json(result.structured_output, JsonLayout::line);
  }
  return parsed;
}

}  // namespace

const ModelClient& get_claude_client() {
  static const ModelClient client{
      .name = "claude",
      .package = "@anthropic-ai/claude-code",
      .package_directory = fmt::format("@anthropic-ai/claude-code-{}", kNpmPlatform),
      .program = "claude",
      .version_format = "{} (Claude Code)",
      .prepare_job = prepare_claude_job,
      .configure_request = configure_claude_request,
      .parse_output = parse_claude_output};
  return client;
}

}  // namespace referee::llm
