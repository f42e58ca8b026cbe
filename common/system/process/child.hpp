// A child process that is killed and reaped when its owner is destroyed, and related descriptor functions.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/fs/file.hpp"

namespace referee::system {

struct LaunchOptions {
  Path program;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  // NAME=value; the child's entire environment
  int stdin_fd = -1;
  int stdout_fd = -1;
  int stderr_fd = -1;
  std::vector<int> inherited_fds;  // inherited with the same numbers; all other descriptors are closed
  Path directory;                  // the parent's working directory if empty
};

class Subprocess {
 public:
  explicit Subprocess(const LaunchOptions& options);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  // The descriptor becomes readable when the child terminates.
  [[nodiscard]] const Fd& get_pidfd() const { return pidfd_; }
  // Waits for termination, and returns the exit code or 128 plus the signal number.
  int wait();

 private:
  struct Handle;  // wraps Boost.Process, whose headers are slow to compile

  std::unique_ptr<Handle> handle_;
  Fd pidfd_;
};

// Returns a pidfd, which is safe against reuse of `pid`, or an empty Fd if there is no such process.
Fd open_pidfd(pid_t pid);
void kill_process(const Fd& pidfd);

struct Channel {
  Fd parent_end;
  Fd child_end;
};
// Returns a pipe that the child writes and the parent reads.
Channel make_pipe();
// Returns a bidirectional channel that preserves message boundaries.
Channel make_socket_pair();
// Returns a sealed memfd that contains `bytes`. Unlike an argument, it has no size limit and is not visible
// in /proc/PID/cmdline.
Fd make_memory_file(std::string_view bytes);
// Returns false if `descriptor` is not readable within `timeout_milliseconds`.
bool wait_readable(const Fd& descriptor, int timeout_milliseconds);

}  // namespace referee::system
