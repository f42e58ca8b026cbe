// Reads the .ilean file that Lean writes for a module: a JSON index of its imports and declarations.
#pragma once

#include "proof/project/proof_report.hpp"

namespace referee::proof {

// Sets `direct_imports` and `declarations` of `report.challenge` from `ilean`. Submitted code ran while that
// file was written, so a location is used only if `challenge_text` has the target's name there.
void read_ilean_index(std::string_view ilean, std::string_view challenge_text, ProofReport& report);

}  // namespace referee::proof
