// The report that Palomar's verifier writes when a verification or a preflight fails.
#pragma once

#include "registry/submission/submission.hpp"

namespace referee::registry {

enum class VerificationMode : std::uint8_t { full, preflight };
REFEREE_ENUM(VerificationMode, "full", "preflight")

// The part of the report that a submission's state may store.
struct FailureReport {
  std::string phase;
  Json profile_version;  // an integer or null
  std::vector<DiagnosticDocument> diagnostics;
  Json repair_draft;

  [[nodiscard]] bool has_submitter_error() const;
  [[nodiscard]] JsonDocument<StoredFailure> to_stored_failure(VerificationMode mode,
                                                              const RunReference& run) const;
};

// Returns the phase of a failure whose report names none.
std::string get_default_phase(VerificationMode mode);

// Throws `failure.untrusted_report` if `document` is malformed or is not about `submission`.
FailureReport read_failure_report(const Json& document, const Submission& submission, VerificationMode mode);

}  // namespace referee::registry
