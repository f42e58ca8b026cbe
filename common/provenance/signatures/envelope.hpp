// DSSE envelopes, whose payload is an in-toto statement with the digests of the signed subjects.
#pragma once

#include "provenance/packet/statement.hpp"
#include "provenance/signatures/keys.hpp"

namespace referee::provenance {

Json sign_envelope(const SigningKey& key, SignedSubjectKind kind, const DigestMap& subjects);
bool is_signed_by(const Json& envelope, const PublicKey& key);
}  // namespace referee::provenance
