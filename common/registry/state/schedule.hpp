// Which work an unattended pass may do on a submission, and when. These functions perform no I/O.
//
// A pass leases a piece of work with one conditional write, which also counts the attempt. Two passes
// therefore never do the same work, and a pass that is killed is still counted. A lease expires after two
// hours.
#pragma once

#include "registry/state/registry.hpp"

namespace referee::registry {

enum class WorkKind : std::uint8_t { review, register_ };
REFEREE_ENUM(WorkKind, "review", "register")

std::optional<WorkKind> find_due_work(const Submission& submission, Instant now);

// Returns `submission` without the back-off of `work`, and without its lease if that has `token`.
Submission clear_rerun_delays(Submission submission, WorkKind work, const std::string& token);
// Leases `work` under `token` if it is due. If no attempt is left, sets a status that needs an operator
// instead.
void acquire_lease(const Submission& submission, WorkKind work, const std::string& token,
                   StateChange& change);
bool has_lease(const Submission& submission, const std::string& token);

// Determines whether a failure counts as an attempt.
enum class FailureCategory : std::uint8_t {
  environment,  // no submission could succeed here: it is not counted, and the pass stops
  contention,   // waiting for another registration or a validation: it is not counted
  counted,
};
REFEREE_ENUM(FailureCategory, "stop", "wait", "failed")

FailureCategory classify_failure(const Error& error);
// Releases the lease after `work` failed with `error`, unless the lease or the status has changed since.
void record_failure(const Submission& submission, WorkKind work, const std::string& token, const Error& error,
                    StateChange& change);

}  // namespace referee::registry
