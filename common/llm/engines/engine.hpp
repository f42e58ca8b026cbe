// Runs an engine in the sandbox with one prompt, and collects its answer and token usage.
#pragma once

#include "llm/providers/engine_config.hpp"
#include "llm/providers/secrets.hpp"
#include "llm/providers/usage_limits.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::llm {

struct EngineSettings {
  EngineConfig engine;
  system::SandboxLimits sandbox_limits;
  UsageLimits usage_limits;
  VariableNames variables;
};

struct EngineRequest {
  std::string prompt;
  Json schema;                   // JSON Schema of the answer
  Path source_directory;         // mounted read-only at /workspace, except for Claude Code
  bool allows_research = false;  // whether the engine may search the web
};

struct EngineResponse {
  std::string answer;
  std::string events;       // the client's event log, with secrets redacted
  std::vector<Json> turns;  // token usage of each turn, as the client reported it
  std::optional<std::string> thread_id;
  Json broker_summary;           // null if there was no broker
  std::optional<Error> failure;  // set if the engine ran but produced no usable answer
};

// The broker's latest summaries (see broker_summary.hpp). Both are null if there is no broker.
struct BrokerUsage {
  Json completed;
  Json projected;  // `completed` plus an estimate for the requests in flight
};

class Engine {
 public:
  // Throws, before any request is sent, if the engine is not installed at its pinned version, has no API key
  // or cannot run on this machine.
  explicit Engine(const EngineSettings& settings);

  // Blocks until the engine exits, calling `on_tick` with the usage so far many times a second. If the engine
  // fails, the error is returned in `failure`, so that the caller can still record the usage.
  [[nodiscard]] EngineResponse send_request(const EngineRequest& request,
                                            const std::function<void(const BrokerUsage&)>& on_tick) const;

 private:
  EngineSettings settings_;
  system::SandboxJob base_job_;  // the settings common to every request
  std::string key_;
};

// Returns the API key from the environment variable that `variables` names for `PROVIDER_key`. Throws
// `engine.no_key` if the value is missing or malformed, or if the variable is the provider's
// `client_key_variable`.
std::string read_provider_key(const std::string& provider, const VariableNames& variables);

}  // namespace referee::llm
