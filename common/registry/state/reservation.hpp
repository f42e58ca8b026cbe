// Allocation of identifiers. A first version locks its day, and an update locks its result, from the
// reservation until the entry is merged or abandoned. Entries are therefore merged in order.
//
// A lock expires when its holder's attempt ends, so a crash cannot leave one held. It is written before the
// holder's state and contains the complete attempt, so a crash between the two writes loses nothing.
#pragma once

#include "registry/state/registry.hpp"

namespace referee::registry {

struct IdentifierLock {
  int schema_version = 1;
  SubmissionId holder;
  RegistrationAttempt attempt;
  bool is_public = false;
  int last_public_serial = 0;
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("holder", holder),
                 JsonField("attempt", attempt), JsonField("is_public", is_public),
                 JsonField("last_public_serial", last_public_serial))

  // Returns whether `submission`, the holder, is still registering `attempt`.
  [[nodiscard]] bool is_held_by(const Submission& submission) const;
};

inline constexpr std::array<std::string_view, 2> kLockDirectories{"locks/days", "locks/results"};

// Returns the attempt of `submission`, or the one that it would get now. Acquires no lock.
RegistrationAttempt predict_attempt(const Registry& registry, const Database& database,
                                    const Submission& submission, const ReportDocument& report);

// Returns the attempt of `submission`, and adds the write of its lock to `change`. If the attempt's
// identifier is no longer the next one, it is replaced; if it may also be public, this throws
// `registration.overtaken`.
RegistrationAttempt reserve_identifier(const Registry& registry, const Submission& submission,
                                       const ReportDocument& report, StateChange& change);

// Adds to `change` a write that marks the lock's identifier as public.
void mark_public(const Registry& registry, const Submission& submission, const RegistrationAttempt& attempt,
                 StateChange& change);
// Returns whether the state or the lock marks the identifier as public.
bool may_be_public(const Registry& registry, const Submission& submission,
                   const RegistrationAttempt& attempt);
Error make_overtaken_error(const Submission& submission, const RegistrationAttempt& attempt);

}  // namespace referee::registry
