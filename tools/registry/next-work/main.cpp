#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "registry/state/alerts.hpp"
#include "registry/state/intake.hpp"
#include "registry/state/queue.hpp"
#include "registry/state/schedule.hpp"

namespace referee::registry {
namespace {

std::vector<Option> make_options() {
  std::vector<Option> options = make_pass_options();
  options.push_back({"--matrix", "", ""});
  return options;
}

const Usage kUsage{
    .name = "next-work",
    .summary =
        "One unattended pass: register what has consent, then review and deliver what waits. Exits 1 if any "
        "submission failed.",
    .example = "referee auto --max-reviews 10",
    .options = make_options(),
    .pipeline = "auto",
};

constexpr auto kKnownStatuses = std::to_array<std::string_view>(
    {status::kAwaitingReview, status::kReviewing, status::kReviewReady, status::kRegistered, "preflighting",
     "verifying", status::kPreflightReporting, status::kVerificationReporting});

// Returns the outputs of a workflow step: the ids for each matrix, up to GitHub's limit, and the number
// remaining.
std::string format_matrix(const Queue& queue, Instant now, std::uint64_t max_reviews) {
  constexpr std::uint64_t kMaxJobs = 256;
  std::string outputs;
  std::size_t remaining_count = 0;
  for (const WorkKind work : {WorkKind::register_, WorkKind::review}) {
    Json::Array ids;
    for (const auto& submission : queue.open) {
      if (find_due_work(submission, now) == work) ids.emplace_back(submission.id);
    }
    const std::size_t job_count =
        std::min({ids.size(), kMaxJobs, work == WorkKind::review ? max_reviews : kMaxJobs});
    remaining_count += ids.size() - job_count;
    ids.resize(job_count);
    outputs += fmt::format("{}={}\n", get_enum_name(work), write_json(ids, JsonLayout::line));
  }
  return outputs + fmt::format("left={}\nset_aside={}\n", remaining_count, queue.errors.size());
}

// Prints the pass's budgets, then one `ACTION ID` a line.
ExitCode run(const Args& args) {
  constexpr std::uint64_t kDefaultMaxReviews = 3;
  constexpr std::uint64_t kDefaultPassSeconds = 21600;
  std::string plan = fmt::format("budget {} {}\n", args.get_count("--max-reviews", kDefaultMaxReviews),
                                 args.get_count("--pass-seconds", kDefaultPassSeconds));
  static_cast<void>(args.get_count("--dispatch-depth", 0));
  const Registry registry(args);
  registry.get_profile().require_writes_allowed();
  require_private_state(registry.get_profile());
  Queue queue = refresh_queue(registry);

  // A submission that has reserved an identifier blocks the others, so it goes first.
  std::ranges::stable_partition(
      queue.open, [](const Submission& submission) { return submission.registration_attempt.has_value(); });
  const Instant now = registry.get_profile().get_current_time();
  for (const WorkKind work : {WorkKind::register_, WorkKind::review}) {
    for (const auto& submission : queue.open) {
      if (find_due_work(submission, now) == work)
        plan += fmt::format("{} {}\n", get_enum_name(work), submission.id);
    }
  }
  for (const auto& submission : queue.open) {
    if (!std::ranges::contains(kKnownStatuses, submission.status) && list_unsent_alerts(submission).empty())
      queue.errors.push_back(
          make_setup_error("submission.unknown_status",
                           fmt::format("{} is set aside: its status is `{}`", submission.id,
                                       truncate_utf8(submission.status, 60)),
                           "correct its record, or upgrade referee"));
  }
  for (const auto& error : queue.errors) {
    log_message(fmt::format("auto: {} [{}]; {}", error.summary, error.code, error.next_action));
    plan += "set-aside\n";
  }
  print(args.has_option("--matrix")
            ? format_matrix(queue, now, args.get_count("--max-reviews", kDefaultMaxReviews))
            : plan);
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
