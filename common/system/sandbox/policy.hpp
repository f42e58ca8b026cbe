// policies/sandbox.json: what sandboxed code may see and call.
#pragma once

#include "core/fs/file.hpp"
#include "core/json/record.hpp"

namespace referee::system {

struct SandboxPolicy {
  std::vector<std::string> system_paths;  // mounted read-only if they exist
  std::vector<std::string> hidden_paths;  // subdirectories of system_paths that may contain users' files
  std::map<std::string, std::string> environment;
  std::vector<std::string> denied_calls;     // fail with EPERM
  std::vector<std::string> absent_calls;     // fail with ENOSYS, so that libraries fall back to older ones
  std::vector<std::string> namespace_calls;  // fail with EPERM, as does clone with a namespace flag
  REFEREE_RECORD(JsonField("system_paths", system_paths), JsonField("hidden_paths", hidden_paths),
                 JsonField("environment", environment), JsonField("denied_calls", denied_calls),
                 JsonField("absent_calls", absent_calls), JsonField("namespace_calls", namespace_calls))
};

const SandboxPolicy& get_sandbox_policy();

// Returns a file with the BPF program that enforces the system call rules of `policy`, for bubblewrap's
// --seccomp.
Fd compile_seccomp_filter(const SandboxPolicy& policy, bool may_nest);

}  // namespace referee::system
