// Advancing or abandoning a registration in the submission's state.
#pragma once

#include "registry/state/registry.hpp"

namespace referee::registry {

// A submission that passed authorize_registration(), and the review that its submitter consented to.
struct AuthorizedRegistration {
  // Throws unless `submission` is authorized. For a withdrawn one, it first closes any open pull request.
  AuthorizedRegistration(const Registry& registry, const Submission& submission);

  // Each makes one conditional write, after authorizing the current state again. update_attempt() also throws
  // if another attempt has replaced this one.
  void update_state(const std::function<void(const Submission&, StateChange&)>& step);
  void update_attempt(const std::function<void(RegistrationAttempt&, StateChange&)>& step);
  [[nodiscard]] const RegistrationAttempt& get_attempt() const;
  [[nodiscard]] std::string get_branch_name() const { return get_attempt().get_branch_name(submission.id); }

  const Registry& registry;
  Submission submission;
  ReviewDocument review;
};

// Returns whether the database's main branch has the entry of `attempt`, and it belongs to `submission`.
bool is_merged(const Registry& registry, const Submission& submission, const RegistrationAttempt& attempt);

// These five only edit `change`.
void store_pull_request(const PullRequest& request, StateChange& change);
void erase_pull_request(StateChange& change);
void abandon_attempt(const Submission& submission, StateChange& change);
void clear_consent(const Submission& submission, StateChange& change);
void pause_registration(const Submission& submission, const Error& cause, StateChange& change);

// Closes the pull request of an attempt that was abandoned, if there is one. Idempotent.
void close_abandoned_pull_request(const Registry& registry, const Submission& submission);

}  // namespace referee::registry
