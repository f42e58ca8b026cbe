// The files that registration publishes, which the submitter is shown before consenting.
#pragma once

#include "registry/state/registry.hpp"

namespace referee::registry {

// Returns the paths in the commit that `submit` stored. Returns nullopt once consent is given or the
// submission is closed, and for a source in the submitter's own repository.
std::optional<std::vector<std::string>> list_files_awaiting_consent(const Registry& registry,
                                                                    const Submission& submission);
// Returns a heading and one indented line for each path.
std::vector<std::string> describe_public_files(std::span<const std::string> paths);

}  // namespace referee::registry
