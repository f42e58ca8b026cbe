#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::system {

std::vector<Option> add_limit_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {
                     {"--timeout", "SECONDS", "Stop sandboxed code after this long"},
                     {"--max-memory", "SIZE", "Memory that it may use in all, such as 16G"},
                     {"--max-processes", "N", "Processes and threads that it may have at once"},
                     {"--max-output", "SIZE", "How much it may print"},
                     {"--max-disk", "SIZE", "How much it may write to disk"},
                 });
  return options;
}

SandboxLimits parse_sandbox_limits(const Args& args, const SandboxLimits& defaults) {
  return {.timeout_seconds = args.get_positive_number("--timeout", defaults.timeout_seconds),
          .memory_bytes = args.get_byte_count("--max-memory", defaults.memory_bytes),
          .processes = args.get_count("--max-processes", defaults.processes),
          .output_bytes = args.get_byte_count("--max-output", defaults.output_bytes),
          .disk_bytes = args.get_byte_count("--max-disk", defaults.disk_bytes)};
}

std::string SandboxResult::describe_termination(const SandboxLimits& limits) const {
  switch (termination_reason) {
    case TerminationReason::not_started: return "could not be started";
    case TerminationReason::time_limit:
      return fmt::format("was stopped after {:g} s (--timeout)", limits.timeout_seconds);
    case TerminationReason::memory_limit:
      return fmt::format("used more than {} of memory (--max-memory)", format_bytes(limits.memory_bytes));
    case TerminationReason::process_limit:
      return fmt::format("had more than {} processes (--max-processes)", limits.processes);
    case TerminationReason::output_limit:
      return fmt::format("printed more than {} (--max-output)", format_bytes(limits.output_bytes));
    case TerminationReason::disk_limit:
      return fmt::format("wrote more than {} (--max-disk)", format_bytes(limits.disk_bytes));
    case TerminationReason::exited: break;
  }
  return fmt::format("exited with status {}", exit_code);
}

std::string get_last_lines(std::string_view output, std::size_t line_count) {
  constexpr std::size_t kTailBytes = 8192;
  output = trim(output);
  const auto lines = split(output.substr(output.size() - std::min(output.size(), kTailBytes)), '\n');
  std::vector<std::string> truncated_lines;
  for (const auto line : std::span(lines).last(std::min(line_count, lines.size())))
    truncated_lines.push_back(truncate_utf8(line, 300));
  return join(truncated_lines, "\n");
}

}  // namespace referee::system
