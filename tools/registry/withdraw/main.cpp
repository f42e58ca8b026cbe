#include "registry/state/authorized_registration.hpp"
#include "registry/state/intake.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "withdraw",
    .summary =
        "Take a submission back. It is never registered, and its record no longer says who submitted it. If "
        "`register` has already run, its source stays in the public archive.",
    .example = "referee withdraw --submission a1b2c3d4e5f6",
    .options = {kSubmissionOption},
};

ExitCode run(const Args& args) {
  const Registry registry(args);
  require_native_intake(registry);
  const Submission after = registry.update_submission(
      SubmissionId(args.get_string("--submission")), "Withdraw",
      [&](const Submission& live, StateChange& change) {
        if (live.status == status::kWithdrawn) return;
        const auto& attempt = live.registration_attempt;
        // Deleting the branch and merging it are mutually exclusive, so is_merged() is final after this.
        if (attempt && attempt->get_stage() == PublicationStage::merging)
          registry.get_forge().delete_branch(attempt->get_branch_name(live.id));
        if (live.status == status::kRegistered || (attempt && is_merged(registry, live, *attempt))) {
          throw make_input_error(
              "submission.past_recall",
              fmt::format("the record of {} is merged, and the registry only grows", live.id),
              "ask the registry's operator if it must be corrected");
        }
        clear_consent(live, change);
        change.set(&Submission::submitter, std::nullopt);
        change.set(&Submission::context, std::nullopt);
        change.set_json(&Submission::push_proof, nullptr);
        change.set_status(status::kWithdrawn, "Withdrawn by the submitter");
      });
  close_abandoned_pull_request(registry, after);
  if (after.abandoned_attempts)
    log_message(
        "withdraw: registration had begun, so the source stays in the archive, and the proposed record, with "
        "its public review, may stay readable in the closed pull request");
  args.print_result(Json::make_object({{"id", after.id}, {"status", after.status}}), after.status + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
