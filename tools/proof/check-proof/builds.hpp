// Builds the Challenge and the Solution in separate sandboxes, exports the declarations of each as text, and
// runs the judge on the two exports.
#pragma once

#include "lean.hpp"
#include "packages.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::proof {

// Adds dependencies, axioms and diagnostics to `report`. Writes the build log, both exports and the judge's
// output under lean/ in `stage`.
void build_and_judge(const LeanProject& project, const PackageSources& sources, LeanToolchain& lean,
                     provenance::Stage& stage, ProofReport& report);

}  // namespace referee::proof
