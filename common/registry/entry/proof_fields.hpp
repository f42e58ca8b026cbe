// The fields that describe a proof in every entry format.
#pragma once

#include "registry/entry/format.hpp"

namespace referee::registry {

// Throws `registration.bad_metadata` with `reason` unless `condition` is true.
void require_valid_metadata(bool condition, std::string_view reason);

// Returns `project.title`, or else `result.title`; nullopt if both are blank.
std::optional<std::string> find_declared_title(const ProofMetadata& metadata);

// Returns `abstract`, `authors`, `classification` and `formalization`.
Json make_proof_description(const EntryInputs& inputs);

}  // namespace referee::registry
