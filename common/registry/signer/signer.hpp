// The key with which a registry signs the reviews that it delivers and the records that it registers.
#pragma once

#include "provenance/signatures/envelope.hpp"
#include "registry/profile/profile.hpp"

namespace referee::registry {

// Returns nullopt if `profile.signing_key_id` is unset. Throws if the key is missing or has another id, so
// that nothing is published unsigned.
std::optional<provenance::SigningKey> load_signing_key(const Profile& profile);

}  // namespace referee::registry
