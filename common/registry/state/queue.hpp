// index/open.json: the submissions that still need work. It is a cache of their states, which are
// authoritative.
#pragma once

#include "registry/state/registry.hpp"

namespace referee::registry {

// The list in index/open.json and in index/repairs.json, read strictly.
struct OpenSubmissions {
  std::vector<SubmissionId> ids;
  REFEREE_RECORD(JsonField("open", ids))
};

struct Queue {
  std::vector<Submission> open;  // oldest first
  std::vector<Error> errors;     // one for each unreadable state, whose id stays in the index
};

// Writes nothing. Reads every state if the index is missing, malformed or due for a rebuild.
Queue read_queue(const Registry& registry);
// Like read_queue(), and stores the resulting index unless it changed concurrently.
Queue refresh_queue(const Registry& registry);
// Reads every state and stores the resulting index. Throws if the index changed concurrently.
Queue rebuild_queue(const Registry& registry);
// Includes finished submissions.
Queue read_all_submissions(const Registry& registry);

// Calls `step` for each submission of `queue`. Reports errors under the name `tool`, and continues after
// them.
ExitCode for_each_submission(const Queue& queue, std::string_view tool,
                             const std::function<void(const Submission&)>& step);

// Adds to `change` a write of the index, unless it already lists all of `ids`.
void add_to_queue_index(const Registry& registry, std::span<const std::string> ids, StateChange& change);
// Call this after writing the state, so that a concurrent rebuild reads either that state or this write.
void ensure_queued(const Registry& registry, std::span<const std::string> ids);

}  // namespace referee::registry
