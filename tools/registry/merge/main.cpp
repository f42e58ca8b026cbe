#include <thread>

#include "proof/kernel/kernel_policy.hpp"
#include "registry/state/pull_request.hpp"
#include "registry/state/registration_stage.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "merge",
    .summary =
        "Merge the proposed record once it is validated on exactly its head, if the submitter still "
        "consents. After this it cannot be withdrawn.",
    .example = "referee merge --submission a1b2c3d4e5f6",
    .options = make_registration_options(
        {{"--wait", "SECONDS", "How long to wait for the validation (default: 1800)"}}),
};

Error make_pending_error(const PullRequest& request, Instant now) {
  constexpr double kStuckSeconds = 6 * 3600;
  const bool is_stuck = now.get_seconds_since(request.created_at) > kStuckSeconds;
  return make_retryable_error(
      is_stuck ? "merge.stuck" : "merge.pending",
      fmt::format("pull request {} {}", request.number,
                  is_stuck ? "has not been ready for over six hours" : "is not validated and clean yet"),
      is_stuck ? "look at it and its workflow runs" : "run the command again later");
}

// Setting the stage to `merging` is a conditional write, so it rechecks the consent and blocks a new
// delivery.
bool merge_head(AuthorizedRegistration& registration, const PullRequest& request) {
  const EntryDocument entry =
      require_validated_change(registration.registry, registration.submission, registration.review, request);
  // The record may have been proposed under a lower minimum. Only a local check records `lean_version`.
  proof::require_trusted_kernel(entry->verification->lean_version.is_null() ? entry->formalization.get_json()
                                                                            : entry->verification.get_json());
  registration.update_attempt([](RegistrationAttempt& attempt, StateChange& change) {
    attempt.advance_to(PublicationStage::merging);
    change.set(&Submission::merge_attempt_count, change.get(&Submission::merge_attempt_count) + 1);
  });
  const RegistrationAttempt attempt = registration.get_attempt();
  if (registration.registry.get_forge().merge_pull_request(request, attempt.get_commit_subject()) ||
      is_merged(registration.registry, registration.submission, attempt))
    return true;
  registration.update_attempt(
      [](RegistrationAttempt& live, StateChange&) { live.publication = PublicationStage::published; });
  return false;
}

void merge_when_ready(AuthorizedRegistration& registration, std::uint64_t number, double timeout_seconds) {
  constexpr double kPollIntervalsPerCheck = 3;
  Forge& forge = registration.registry.get_forge();
  const Profile& profile = registration.registry.get_profile();
  const Instant start = Instant::now();
  constexpr int kMaxRejections = 3;
  int rejection_count = 0;
  for (bool is_branch_updated = false;;) {
    const PullRequest request = get_saved_pull_request(registration, number);
    if (request.state == PullRequest::State::merged) return;
    const MergeReadiness readiness = forge.get_merge_readiness(request);
    if (readiness == MergeReadiness::ready && merge_head(registration, request)) return;
    if (readiness == MergeReadiness::ready && ++rejection_count == kMaxRejections)
      throw make_setup_error("merge.refused",
                             fmt::format("pull request {} is ready, but merging it was rejected {} times",
                                         number, rejection_count),
                             "see the reason above; the database must allow squash merging");
    if (readiness == MergeReadiness::behind && !std::exchange(is_branch_updated, true))
      forge.update_branch(request);
    if (readiness == MergeReadiness::conflict) {
      throw make_setup_error(
          "merge.conflict", fmt::format("the database has changed under pull request {}", number),
          "close it by deleting its branch, then run `referee register` to learn what is left to do");
    }
    if (readiness == MergeReadiness::invalid)
      throw make_setup_error("merge.invalid", fmt::format("the validation of pull request {} failed", number),
                             "read its workflow run, and rerun it if it was at fault");
    const double delay_seconds = kPollIntervalsPerCheck * profile.github.poll_seconds;
    if (Instant::now().get_seconds_since(start) + delay_seconds > timeout_seconds)
      throw make_pending_error(request, profile.get_current_time());
    std::this_thread::sleep_for(std::chrono::duration<double>(delay_seconds));
  }
}

ExitCode run(const Args& args) {
  constexpr std::uint64_t kDefaultTimeoutSeconds = 1800;
  const RegistrationTarget target(args);
  const auto stage = target.open_stage(args);
  Submission submission = target.registry.load_submission(target.id);
  if (submission.status != status::kRegistered || !submission.registration_attempt) {
    AuthorizedRegistration registration(target.registry, submission);
    target.registry.get_profile().require_writes_allowed();
    if (!submission.registration_pr)
      throw make_setup_error("registration.not_proposed",
                             fmt::format("submission {} has no proposed record", target.id),
                             "run `referee register` first");
    merge_when_ready(registration, *submission.registration_pr,
                     static_cast<double>(args.get_count("--wait", kDefaultTimeoutSeconds)));
    if (target.registry.get_forge().resolve_ref(Repo::database,
                                                get_branch_ref(registration.get_branch_name())))
      target.registry.get_forge().delete_branch(registration.get_branch_name());
    submission = registration.submission;
  }
  finish_registration_stage(args, stage.get(), submission, "merge.json", "Merged");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
