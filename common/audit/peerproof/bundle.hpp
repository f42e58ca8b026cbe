// PeerProof's file format for a case bundle, and its rule for hashing a package's files.
#pragma once

#include "audit/schema/case_bundle.hpp"
#include "provenance/packet/packet.hpp"

namespace referee::audit::peerproof {

CaseBundle parse_bundle(std::string_view text);
// Returns the bundle that --bundle supplied for the packet's audit, or nullopt.
std::optional<CaseBundle> load_supplied_bundle(provenance::Packet& packet);
Json make_bundle_document(const CaseBundle& bundle, std::string_view title);
// Throws `bundle.drift` if `inventory` adds, lacks or changes a file of `bundle`, or if it skipped a link.
void verify_bundle_files(const CaseBundle& bundle, const Directory& source, const Inventory& inventory);

// Returns the SHA-256 of `bytes`, with the line endings of UTF-8 text normalized to LF, since Git converts
// them.
Digest compute_bundle_digest(std::string bytes);

}  // namespace referee::audit::peerproof
