// Turns a termination signal into an exception, so that destructors remove temporary files and child
// processes.
#pragma once

#include <array>
#include <csignal>

namespace referee::inline core {

// While an instance exists, SIGINT, SIGTERM and SIGHUP are recorded instead of terminating the process.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

  static void throw_if_interrupted();

 private:
  std::array<struct sigaction, 3> previous_{};
};

// Raises the recorded signal, if any, so that the calling shell sees the process terminate by that signal.
void reraise_if_interrupted();

}  // namespace referee::inline core
