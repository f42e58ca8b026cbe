// Finding or opening a registration's pull request, and checking that it is the change that was validated.
#pragma once

#include "registry/state/authorized_registration.hpp"

namespace referee::registry {

Digest compute_change_digest(const std::map<std::string, system::BlobId>& blobs);

// Throws unless `request` adds exactly the entry of the submission's attempt. Returns that entry.
EntryDocument require_validated_change(const Registry& registry, const Submission& submission,
                                       const ReviewDocument& review, const PullRequest& request);

// Returns pull request `number`. If it was closed without merging, pauses the registration and throws.
PullRequest get_saved_pull_request(AuthorizedRegistration& registration, std::uint64_t number);

// Returns whether an earlier run already pushed the branch, so that the entry need not be built again.
bool has_branch_or_pull_request(const AuthorizedRegistration& registration);
// Uses the pull request in the state, else an open one, else opens one for the branch. Checks it, and stores
// its number in the state.
PullRequest ensure_pull_request(AuthorizedRegistration& registration);

}  // namespace referee::registry
