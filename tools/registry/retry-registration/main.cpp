#include "core/base/text.hpp"
#include "registry/state/authorized_registration.hpp"
#include "registry/state/queue.hpp"
#include "registry/state/reservation.hpp"
#include "registry/submission/authorization.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "retry-registration",
    .summary =
        "Resume a paused registration. An identifier that may be public is retained, and any other "
        "released.",
    .example = "referee retry-registration --submission a1b2c3d4e5f6",
    .options = {kSubmissionOption},
};

void resume_or_abandon_attempt(const Registry& registry, const Submission& live,
                               const RegistrationAttempt& attempt, StateChange& change) {
  if (attempt.replaceable_since || !may_be_public(registry, live, attempt))
    return abandon_attempt(live, change);
  if (!is_merged(registry, live, attempt) && !is_next_identifier(registry.open_database(), attempt))
    throw make_overtaken_error(live, attempt);
  if (live.registration_pr &&
      registry.get_forge().get_pull_request(*live.registration_pr, attempt.get_branch_name(live.id)).state ==
          PullRequest::State::closed) {
    erase_pull_request(change);
  }
}

ExitCode run(const Args& args) {
  const Registry registry(args);
  registry.get_profile().require_writes_allowed();
  bool resumed = false;
  const Submission after = registry.update_submission(
      SubmissionId(args.get_string("--submission")), "Retry the registration of",
      [&](const Submission& live, StateChange& change) {
        if (live.status == status::kReviewReady && resumed)
          return;  // the write succeeded, but its response was lost
        if (live.status != status::kPaused)
          throw make_setup_error("submission.wrong_status",
                                 fmt::format("submission {} is {}, not paused", live.id, live.status),
                                 "see `referee status`");
        Submission as_resumed = live;
        as_resumed.status = status::kReviewReady;
        authorize_registration(registry.get_profile(), as_resumed,
                               registry.load_delivered_review(live).get_json());
        if (live.registration_attempt)
          resume_or_abandon_attempt(registry, live, *live.registration_attempt, change);
        // Before the record, in case of a crash, and again after it, in case a pass prunes in between.
        add_to_queue_index(registry, std::array{live.id.str()}, change);
        change.set(&Submission::registration_attempt_count, 0);
        change.set(&Submission::registration_started_at, std::nullopt);
        change.set(&Submission::registration_retry_after, std::nullopt);
        change.set(&Submission::registration_error, std::nullopt);
        change.set(&Submission::registration_failure, std::nullopt);
        change.set_status(status::kReviewReady, "Registration will be tried again");
        resumed = true;
      });
  ensure_queued(registry, std::array{after.id.str()});
  close_abandoned_pull_request(registry, after);
  const auto& attempt = after.registration_attempt;
  log_message(attempt ? "retry-registration: it keeps " + attempt->get_entry_name()
                      : "retry-registration: it will get the next identifier");
  args.print_result(Json::make_object({{"id", after.id}, {"status", after.status}}), after.status + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
