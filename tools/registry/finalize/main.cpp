#include "core/base/text.hpp"
#include "registry/state/pull_request.hpp"
#include "registry/state/registration_stage.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "finalize",
    .summary = "Verify the merged record and close the submission.",
    .example = "referee finalize --submission a1b2c3d4e5f6",
    .options = make_registration_options(
        {{"--pr", "N", "The pull request that was merged (default: the one that the record names)"},
         kDryRunOption}),
};

PullRequest get_merged_pull_request(const Args& args, const AuthorizedRegistration& registration) {
  const Submission& submission = registration.submission;
  const RegistrationAttempt& attempt = registration.get_attempt();
  const std::uint64_t number = args.get_count("--pr", submission.registration_pr.value_or(0));
  if (number == 0)
    throw make_setup_error("registration.not_proposed",
                           fmt::format("submission {} names no pull request", submission.id),
                           "give --pr, or run `referee register`");
  if (submission.registration_pr.value_or(number) != number)
    throw make_setup_error("finalize.other_request",
                           fmt::format("pull request {} is not that of submission {}", number, submission.id),
                           "leave out --pr");
  PullRequest request =
      registration.registry.get_forge().get_pull_request(number, registration.get_branch_name());
  if (request.state != PullRequest::State::merged || !is_merged(registration.registry, submission, attempt)) {
    throw make_setup_error("finalize.not_merged",
                           fmt::format("the record {} is not in the database yet", attempt.get_entry_name()),
                           fmt::format("run `referee merge --submission {}` first", submission.id));
  }
  require_validated_change(registration.registry, submission, registration.review, request);
  return request;
}

void close_submission(AuthorizedRegistration& registration, const PullRequest& request) {
  registration.update_attempt([&](RegistrationAttempt& attempt, StateChange& change) {
    attempt.advance_to(PublicationStage::registered);
    store_pull_request(request, change);
    change.set(&Submission::registered_entry, attempt.get_entry_name());
    if (const auto& url = registration.registry.get_profile().record_url)
      change.set(&Submission::registered_url, replace_all(replace_all(*url, "{id}", attempt.id.str()),
                                                          "{version}", std::to_string(attempt.version)));
    change.set_status(status::kRegistered, "Registered as " + attempt.get_entry_name());
  });
}

ExitCode run(const Args& args) {
  const RegistrationTarget target(args);
  const bool is_dry_run = args.has_option("--dry-run");
  const auto stage = is_dry_run ? nullptr : target.open_stage(args);
  Submission submission = target.registry.load_submission(target.id);
  if (submission.status != status::kRegistered || !submission.registration_attempt) {
    // An entry that was merged manually while the registration was paused is still registered.
    const bool was_paused = submission.status == status::kPaused;
    if (was_paused) submission.status = status::kReviewReady;
    AuthorizedRegistration registration(target.registry, submission);
    const PullRequest request = get_merged_pull_request(args, registration);
    if (!is_dry_run && was_paused) {
      target.registry.update_submission(target.id, "Resume", [](const Submission& live, StateChange& change) {
        if (live.status == status::kPaused) change.set_status(status::kReviewReady, "The record was merged");
      });
    }
    try {
      if (!is_dry_run) close_submission(registration, request);
    } catch (const Error& error) {
      // A concurrent run finalized it, or this write succeeded and its response was lost.
      if (error.code != "submission.registered") throw;
    }
    submission = registration.submission;
  }
  finish_registration_stage(args, stage.get(), submission, "finalization.json",
                            is_dry_run ? "Would register" : "Registered");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
