// A packet's signature covers each receipt and its outputs, and therefore every file that the result depends
// on.
#pragma once

#include "provenance/packet/stage.hpp"
#include "provenance/signatures/envelope.hpp"

namespace referee::provenance {

// Adds signatures/STAGE.json to the stage's outputs.
void sign_packet(Stage& stage, const SigningKey& key);
// Removes a signature file that `stage` wrote before it was killed, and that has no receipt.
void discard_unfinished_signature(const Stage& stage);

std::vector<std::string> list_signatures(const Packet& packet);
// Returns the receipts that `key` signed: all except those of signing and registration, which run later.
// Throws if `key` has no signature in `packet`, or if the packet has changed since.
std::vector<Receipt> get_signed_receipts(Packet& packet, const PublicKey& key);

}  // namespace referee::provenance
