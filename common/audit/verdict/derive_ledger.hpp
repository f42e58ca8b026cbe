#pragma once

#include "audit/schema/ledger.hpp"
#include "provenance/packet/packet.hpp"

namespace referee::audit {

// Derives the ledger from the packet's recorded evidence. It reads no clock and runs nothing, so `judge` and
// `replay` get the same result.
Ledger derive_ledger(provenance::Packet& packet);

}  // namespace referee::audit
