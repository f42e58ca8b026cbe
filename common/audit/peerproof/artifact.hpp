// PeerProof's result artifact: one JSON object on stdout.
#pragma once

#include "audit/schema/recomputed.hpp"
#include "audit/tracing/artifact_fault.hpp"

namespace referee::audit::peerproof {

// Returns nullopt if `stdout_text` is a well-formed artifact that agrees with `recomputed` within PeerProof's
// tolerances.
std::optional<ArtifactFault> find_artifact_fault(std::string_view stdout_text,
                                                 const StatisticValues& recomputed);

}  // namespace referee::audit::peerproof
