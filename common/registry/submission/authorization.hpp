// Preconditions of reviewing and registering a submission. These functions perform no I/O, and throw if the
// precondition is not met.
#pragma once

#include "registry/profile/profile.hpp"
#include "registry/submission/submission.hpp"
#include "review/answers.hpp"

namespace referee::registry {

void require_reviewable(const Submission& submission);
// Requires that `report` is the one that the verification of `submission` wrote.
void require_matching_report(const Submission& submission, const Json& report);
// Also requires that the repository names are equal case-sensitively, as an entry needs.
void require_exactly_matching_report(const Submission& submission, const Json& report);
// Requires that `review` is of `submission`, found no blocking problem and contains no credential.
void require_registrable(const Profile& profile, const Submission& submission, const Json& review);
// Also requires that the submitter was authorized to submit, and has consented to exactly `review`.
void authorize_registration(const Profile& profile, const Submission& submission, const Json& review);

}  // namespace referee::registry
