// Command-line options that several registry tools accept.
#pragma once

#include <vector>

#include "core/cli/tool.hpp"

namespace referee::registry {

inline constexpr Option kSubmissionOption{"--submission", "ID", "The submission's twelve-character id", true};

// Appends to `options` those that select the engine and the policy, which `auto` forwards to `run`.
std::vector<Option> add_engine_options(std::vector<Option> options);
// Returns the options of `auto`, which its first and last tools accept.
std::vector<Option> make_pass_options();

}  // namespace referee::registry
