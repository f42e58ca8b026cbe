// Selects the goal of a Makefile, and replaces a build that cannot work in the sandbox by its scripts.
#pragma once

#include "audit/planning/selection.hpp"

namespace referee::audit {

// Returns the scripts that `invocation` runs, transitively. For a Makefile, those of the goal in its
// arguments.
languages::ScriptList list_reached_scripts(ScriptCatalog& catalog, const languages::Invocation& invocation);
// Returns what to run for `make GOAL`: make itself, or the scripts that it reaches. Empty if `goal` is
// auxiliary or reaches no analysis. An empty `goal` is the default goal.
std::vector<languages::Invocation> plan_make_goal(ScriptCatalog& catalog, const languages::Script& makefile,
                                                  const std::string& goal);
// Returns what to run for the goal or goals of `makefile` that produce the results.
std::vector<languages::Invocation> plan_makefile(ScriptCatalog& catalog, const languages::Script& makefile);
// Returns the scripts that `invocation` starts if it is a shell script that needs an unavailable tool, else
// itself.
std::vector<languages::Invocation> plan_shell_script(ScriptCatalog& catalog,
                                                     const languages::Invocation& invocation);

}  // namespace referee::audit
