// Adapters for the command-line model clients, Codex and Claude Code. Each is pinned to the version whose
// requests the broker's admission rules describe.
#pragma once

#include "llm/engines/engine.hpp"

namespace referee::llm {

// The broker's URL, and the single-pass token that the client sends to it instead of an API key.
struct BrokerAccess {
  std::string origin;
  std::string capability;
};

struct ClientOutput {
  std::optional<std::string> answer;
  std::string error_message;     // the client's description of a failure
  bool violates_schema = false;  // the client reported that the answer violates the schema
  std::string events;            // the client's complete stdout
  std::vector<Json> turns;       // token usage of each completed turn
  std::optional<std::string> thread_id;
};

struct ModelClient {
  std::string name;               // the executable's name on PATH
  std::string package;            // npm package name
  std::string package_directory;  // of the native build for this platform, under node_modules
  std::string program;            // path of the executable, relative to `package_directory`
  std::string version_format;     // expected output of --version, with `{}` for the version
  // Adds the settings that every request needs to `job`. Throws if the client cannot run on this machine.
  void (*prepare_job)(system::SandboxJob& job);
  // Adds the arguments, environment and mounts for `request` to `job`.
  void (*configure_request)(system::SandboxJob& job, const std::string& model, const EngineConfig& config,
                            const EngineRequest& request, const BrokerAccess& broker);
  // Parses the client's stdout. Malformed output leaves `answer` unset and does not throw.
  ClientOutput (*parse_output)(std::string_view output);
};

const ModelClient& get_codex_client();
const ModelClient& get_claude_client();
// `kind` must be `codex` or `claude`.
inline const ModelClient& get_client(EngineKind kind) {
  return kind == EngineKind::codex ? get_codex_client() : get_claude_client();
}

// Returns $REFEREE_ENGINES, or else referee/engines in the user's XDG data directory.
Path get_engines_directory();
// Returns the version that policies/engines/package.json requires.
std::string get_pinned_version(const ModelClient& client);
// Returns a job that runs the installed client, after checking its version and calling `prepare_job`. Throws
// `engine.not_installed` or `engine.wrong_version`.
system::SandboxJob make_client_job(const ModelClient& client);

#if defined(__aarch64__)
inline constexpr std::string_view kNpmPlatform = "linux-arm64";
inline constexpr std::string_view kRustPlatform = "aarch64-unknown-linux-musl";
#else
inline constexpr std::string_view kNpmPlatform = "linux-x64";
inline constexpr std::string_view kRustPlatform = "x86_64-unknown-linux-musl";
#endif

}  // namespace referee::llm
