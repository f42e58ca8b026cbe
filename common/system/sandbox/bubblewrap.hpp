// Turns a job into a bubblewrap invocation.
#pragma once

#include <array>

#include "system/process/child.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::system {

// The writable directories that are backed by memory.
inline constexpr std::array<std::string_view, 3> kTmpfsDirectories{"/tmp", "/home", "/dev/shm"};

struct BubblewrapInvocation {
  LaunchOptions launch;   // complete except for the three standard streams
  std::vector<Fd> files;  // the inherited descriptors, which must stay open until the launch
};

// bubblewrap writes the pid of the sandbox's init process to `info`. sandbox-entry uses `control` for the
// messages of entry_protocol.hpp.
BubblewrapInvocation prepare_bubblewrap(const SandboxJob& job, const Fd& info, const Fd& control);

// Returns the error for a sandbox that could not be built, with a remedy chosen from bubblewrap's
// `stderr_text`.
Error make_sandbox_unavailable_error(std::string_view stderr_text);

}  // namespace referee::system
