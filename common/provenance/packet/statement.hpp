// In-toto statements, which name files by their digests. Receipts and signatures are both made of them.
#pragma once

#include "core/json/record.hpp"

namespace referee::provenance {

// Maps packet-relative paths to digests. A path that ends in a slash denotes a tree.
using DigestMap = std::map<std::string, Digest, std::less<>>;

Json make_descriptors(const DigestMap& digests);
DigestMap parse_descriptors(const Json& list);
Json make_in_toto_statement(const DigestMap& subjects, std::string_view predicate_type, Json predicate);

// Part of what is signed, so that a signature made for one purpose cannot serve another.
enum class SignedSubjectKind : std::uint8_t { packet, review, record };
REFEREE_ENUM(SignedSubjectKind, "packet", "review", "record")

std::string get_predicate_type(SignedSubjectKind kind);
// Returns the subjects of a DSSE envelope without verifying its signature, or none if it is not of `kind`.
DigestMap get_signed_subjects(const Json& envelope, SignedSubjectKind kind);

}  // namespace referee::provenance
