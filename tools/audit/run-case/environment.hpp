#pragma once

#include "languages/scripts/policy.hpp"

namespace referee::audit {

// Returns a job with the variables of `policy`, the hooks at /referee, and a read-only mount of `env`, the
// directory from --env.
system::SandboxJob make_audit_job(const languages::RunPolicy& policy, const std::optional<std::string>& env);

// Replaces each directory that `job` mounts at its path on this machine, since a packet names none. With
// `preserves_offsets`, the replacement is padded to the same length.
std::string redact_directories(const system::SandboxJob& job, std::string text,
                               bool preserves_offsets = false);

// Returns the version of each runner of `plan`, by program. If `plan` starts a shell or make, includes each
// runner that has a script in `source`.
std::map<std::string, std::string> query_runtime_versions(const languages::RunPolicy& policy,
                                                          system::SandboxJob job, const Command& plan,
                                                          const Inventory& source);

}  // namespace referee::audit
