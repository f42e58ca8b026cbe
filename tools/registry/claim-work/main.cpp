#include <algorithm>

#include "core/base/text.hpp"
#include "registry/state/schedule.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "claim-work",
    .summary =
        "Take a submission's review or registration for this pass, and count the attempt. Prints the claim, "
        "or nothing if the work is not due. Exits 1 if its attempts are used up.",
    .example = "referee claim-work --submission a1b2c3d4e5f6 --work review",
    .options = {kSubmissionOption,
                {"--work", "KIND", "review or register", true},
                {"--claim", "NAME", "The claim's name (default: a random one)"},
                {"--rerun", "", "Wait neither for the back-off nor for an earlier claim of that name"}},
};

ExitCode run(const Args& args) {
  const auto work = from_json<WorkKind>(args.get_choice("--work", list_enum_names<WorkKind>(), ""), "--work");
  const std::string token = SafeName(args.find("--claim").value_or(make_random_name(16))).str();
  bool was_due = false;
  bool was_ever_due = false;  // a write may succeed although its response is lost
  const Submission after = Registry(args).update_submission(
      SubmissionId(args.get_string("--submission")), "Claim",
      [&](const Submission& live, StateChange& change) {
        const Submission candidate =
            args.has_option("--rerun") ? clear_rerun_delays(live, work, token) : live;
        was_due = find_due_work(candidate, change.now) == work;
        was_ever_due = was_ever_due || was_due;
        acquire_lease(candidate, work, token, change);
      });
  if (was_ever_due && has_lease(after, token) &&
      std::ranges::contains(std::array{status::kReviewing, status::kReviewReady}, after.status)) {
    print(token + "\n");
  } else if (was_due) {
    log_message(
        fmt::format("claim-work: {} has had all its attempts, and is now {}", after.id, after.status));
    return ExitCode::negative;
  }
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
