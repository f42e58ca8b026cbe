// Enforces the aggregate limits. rlimits apply to one process or file, and an unprivileged user rarely has a
// cgroup, so the launcher polls the totals while the code runs.
#pragma once

#include <chrono>

#include "core/fs/directory.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::system {

class Watchdog {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{25};

  // Records the initial size of the writable directories, so construct it before the code starts.
  explicit Watchdog(const SandboxJob& job);

  // Returns the limit, if any, that the sandbox with the init process `init` has exceeded. It measures at
  // most once per kInterval.
  std::optional<TerminationReason> find_exceeded_limit(pid_t init);
  [[nodiscard]] bool exceeds_disk_limit(std::uint64_t unlinked_bytes = 0) const;

 private:
  [[nodiscard]] std::uint64_t measure_disk_usage() const;

  const SandboxJob& job_;
  std::uint64_t disk_at_start_;
  Clock::time_point deadline_;
  Clock::time_point next_check_;
  Clock::time_point next_disk_check_;
};

}  // namespace referee::system
