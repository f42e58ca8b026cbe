// Finds the scripts that a proposed or declared plan runs.
#pragma once

#include "audit/schema/run.hpp"
#include "languages/scripts/script_graph.hpp"

namespace referee::audit {

// Returns the scripts that the steps of `plan` name or that their make goals reach, what those source, import
// or include, transitively, and the .Rprofile of each directory in which R starts. Each occurs once.
std::vector<const languages::Script*> find_planned_scripts(std::span<const languages::Script> scripts,
                                                           const Command& plan);
// The same for `plan.list_steps()[step_index]`. Empty for a `cd` step and for an index out of range.
std::vector<const languages::Script*> find_step_scripts(std::span<const languages::Script> scripts,
                                                        const Command& plan, std::size_t step_index);
// Returns the scripts of find_planned_scripts, each with the working directory in which it first runs.
std::vector<languages::Invocation> list_planned_invocations(languages::ScriptGraph& graph,
                                                            const Command& plan);
// Returns the working directory of each of `plan.list_steps()`, relative to the root of the package.
std::vector<std::string> list_step_directories(const Command& plan);

}  // namespace referee::audit
