// What `submit` stores in the private state repository, under refs/intake/ID/: the source and its
// verification.
#pragma once

#include "core/tree/tree.hpp"
#include "registry/state/registry.hpp"

namespace referee::registry {

// Throws if another server handles the registry's submissions, consent and withdrawals.
void require_native_intake(const Registry& registry);

// Throws if the state repository is on GitHub and is not private. Submissions, reviews, workflow logs and
// packets are visible to everyone who can read it.
void require_private_state(const Profile& profile);

CommitId store_source(const Registry& registry, const SubmissionId& id, const Tree& source);
// Returns the value for `run` in the submission's state.
JsonDocument<RunReference> store_run(const Registry& registry, const SubmissionId& id,
                                     const FileMap& artifact, Instant finished_at);
// Returns the artifact that store_run() stored, and a workflow-run.json that describes the run.
FileMap load_stored_run(const Registry& registry, const RunReference& run);

}  // namespace referee::registry
