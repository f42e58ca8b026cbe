// An artifact is a machine-readable result that a package promises to print. These are the faults that one
// can have, in any format.
#pragma once

#include <variant>

#include "audit/schema/claims.hpp"

namespace referee::audit {

struct MalformedArtifact {
  std::string promise;  // a clause that states the expected format and what declares it
};

struct ArtifactMismatch {
  paper::Field field = paper::Field::estimate;
  double artifact_value = 0;
  double recomputed_value = 0;
};

using ArtifactFault = std::variant<MalformedArtifact, ArtifactMismatch>;

}  // namespace referee::audit
