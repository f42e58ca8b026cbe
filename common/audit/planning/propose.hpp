// Proposes, by rules alone, how to run a package. docs/planning.md describes the rules.
#pragma once

#include "audit/planning/manuscript.hpp"

namespace referee::audit {

// If the README offers alternatives, the proposal has no plan, and they are its choices.
Proposal propose_plan(const languages::RunPolicy& policy, const Tree& source,
                      std::span<const languages::Script> scripts, std::string_view project,
                      const PaperIdentity& paper);

}  // namespace referee::audit
