// Everything that a registration does before anything is public.
#pragma once

#include "provenance/packet/stage.hpp"
#include "registry/entry/entry.hpp"
#include "registry/state/authorized_registration.hpp"

namespace referee::registry {

// Rechecks the packet's evidence and the review, and makes every other check that needs no identifier.
EntryInputs collect_entry_inputs(const AuthorizedRegistration& registration, provenance::Packet& packet);

// Returns the archive and tag for each source. `is_offline` is as for Forge::get_archive_name().
std::vector<ArchivedSource> plan_archiving(const AuthorizedRegistration& registration,
                                           const RegistrationAttempt& attempt, const ReportFields& report,
                                           bool is_offline);

}  // namespace referee::registry
