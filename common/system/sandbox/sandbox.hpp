// The one launcher for code that referee does not trust. docs/sandbox.md lists what it guarantees.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/cli/tool.hpp"
#include "core/fs/file.hpp"
#include "core/json/record.hpp"
#include "system/sandbox/entry_protocol.hpp"

namespace referee::system {

struct SandboxLimits {
  double timeout_seconds = 3600;
  std::uint64_t memory_bytes = std::uint64_t{8} << 30;
  std::uint64_t processes = 512;                         // threads count too
  std::uint64_t output_bytes = std::uint64_t{64} << 20;  // stdout and stderr together
  std::uint64_t disk_bytes = std::uint64_t{20} << 30;    // growth of the writable directories
  REFEREE_RECORD(JsonField("seconds", timeout_seconds), JsonField("memory_bytes", memory_bytes),
                 JsonField("processes", processes), JsonField("output_bytes", output_bytes),
                 JsonField("disk_bytes", disk_bytes))
};

// Adds --timeout, --max-memory, --max-processes, --max-output and --max-disk.
std::vector<Option> add_limit_options(std::vector<Option> options);
SandboxLimits parse_sandbox_limits(const Args& args, const SandboxLimits& defaults);

struct Mount {
  Path source;
  std::string target;
  bool writable = false;  // only for a temporary directory: under root, its files change owner
};

struct SandboxJob {
  std::vector<std::string> command;
  std::string directory = "/";
  std::vector<Mount> mounts;
  std::map<std::string, std::string> environment;  // added to the policy's list
  std::vector<std::string> hidden_directories;     // directories under `mounts` that appear empty; the mount
                                                   // must contain no symbolic link
  std::map<std::string, std::string> files;  // read-only files to create in the sandbox, as contents by path
  std::map<std::string, std::string>
      links;  // symbolic links to create, as targets by path; none may be under another
  std::string input;
  SandboxLimits limits;
  // Allows the namespace and mount calls that the code needs to create a nested sandbox.
  bool may_nest = false;
  // If set, is called before the code starts with a socket that listens on kServicePort of the sandbox's
  // loopback interface. That socket is the sandbox's only network connection.
  std::function<void(Fd listener)> on_listener;
  // Called every Watchdog::kInterval or sooner while the code runs. An exception terminates the run.
  std::function<void()> on_tick;
};

enum class TerminationReason : std::uint8_t {
  exited,
  not_started,
  time_limit,
  memory_limit,
  process_limit,
  output_limit,
  disk_limit
};
REFEREE_ENUM(TerminationReason, "exited", "not-started", "time-limit", "memory-limit", "process-limit",
             "output-limit", "disk-limit")

struct SandboxResult {
  TerminationReason termination_reason = TerminationReason::exited;
  int exit_code = 0;
  std::string stdout_text;
  std::string stderr_text;

  [[nodiscard]] bool has_succeeded() const {
    return termination_reason == TerminationReason::exited && exit_code == 0;
  }
  // Returns a predicate for the subject "The command", which names the flag of any exceeded limit.
  [[nodiscard]] std::string describe_termination(const SandboxLimits& limits) const;
};

// Returns after every process in the sandbox has been killed and can no longer write. Throws
// `sandbox.unavailable` if the sandbox cannot be built.
SandboxResult run_sandboxed(const SandboxJob& job);

// Returns the last `line_count` lines of `output`, each truncated for an error message.
std::string get_last_lines(std::string_view output, std::size_t line_count);

}  // namespace referee::system
