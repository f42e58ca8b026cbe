#pragma once

#include "audit/schema/run.hpp"

namespace referee::audit {

inline constexpr std::string_view kSandboxWorkDirectory = "/work";

// Creates a symbolic link for each alias: in `job` if its path is absolute, and otherwise in `copy`, below
// `cwd` and below each directory that an absolute alias targets.
void add_aliases(std::span<const Alias> aliases, const std::string& cwd, const Directory& copy,
                 system::SandboxJob& job, std::span<const std::string> step_directories = {});

}  // namespace referee::audit
