#pragma once

#include "provenance/packet/packet.hpp"

namespace referee::provenance {

// Whether to tolerate the temporary files of a killed stage, which the next stage removes.
enum class PartialOutputPolicy : std::uint8_t { allow, reject };

// Returns an error for each file that differs from its receipt, is missing, has no receipt, or was derived
// from an input that has since changed.
std::vector<Error> check_integrity(Packet& packet, PartialOutputPolicy partial_outputs);

}  // namespace referee::provenance
