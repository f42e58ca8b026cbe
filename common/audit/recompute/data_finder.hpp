#pragma once

#include "audit/recompute/recompute.hpp"
#include "audit/schema/run.hpp"
#include "provenance/packet/packet.hpp"

namespace referee::audit {

// Finds data files as `run` had them: in the package, among the canary's changes to it, or among the captured
// rows.
DataFinder make_data_finder(provenance::Packet& packet, RunFiles run);

}  // namespace referee::audit
