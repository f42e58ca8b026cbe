#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "registry/state/public_files.hpp"
#include "review/answers.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "status",
    .summary = "Show where a submission stands and, once it is delivered, the text of its review.",
    .example = "referee status --submission a1b2c3d4e5f6",
    .options = {kSubmissionOption},
};

// From the public review, so the submitter sees exactly what would be published.
std::string describe_review(const Json& document, const Digest& digest) {
  constexpr std::array<std::string_view, 3> kOutcomes{"no blocking problem", "revision required", "rejected"};
  const auto review = from_json<review::Review>(document, "the delivered review");
  std::string text = fmt::format("\nReview by {}: {}\nsha256:{}\n\n{}\n",
                                 escape_control_characters(join(review.reviewer_models, ", ")),
                                 kOutcomes.at(static_cast<std::size_t>(review.outcome)), digest,
                                 escape_control_characters(review.summary));
  const auto public_review = read_lenient<ReviewFields>(review::make_public_review(document));
  for (const auto& check : public_review.checks) {
    text += fmt::format("\n{}: {}\n", escape_control_characters(check.step),
                        escape_control_characters(check.summary));
    for (const auto& finding : check.findings) {
      text += fmt::format("  - {} [{}]\n", escape_control_characters(finding.message),
                          escape_control_characters(finding.evidence));
    }
  }
  if (!review.requested_changes.empty()) text += "\nRequested changes:\n";
  for (const auto& change : review.requested_changes)
    text += fmt::format("  - {}\n", escape_control_characters(change));
  return text;
}

std::string format_next_step(const Submission& submission, bool is_registrable) {
  const auto format_command = [&](std::string_view name) {
    return fmt::format("\nNext: referee {} --submission {}\n", name, submission.id);
  };
  if (submission.status == status::kAwaitingReview) return format_command("run");
  if (submission.status == status::kPaused) return format_command("retry-registration");
  if (submission.status != status::kReviewReady) return "";
  if (!is_registrable) return "\nNext: correct the package and submit it again\n";
  if (!submission.registration_consent.value_or(false)) return format_command("consent");
  const auto& attempt = submission.registration_attempt;
  if (!attempt || !submission.registration_pr) return format_command("register");
  return format_command("merge") + fmt::format("Then: referee finalize --submission {}\n", submission.id);
}

ExitCode run(const Args& args) {
  const Registry registry(args);
  const Submission submission = registry.load_submission(SubmissionId(args.get_string("--submission")));
  std::string text = fmt::format(
      "{}: {}{}\n{}@{}\n\n", submission.id, escape_control_characters(submission.status),
      submission.registered_entry ? " as " + escape_control_characters(*submission.registered_entry) : "",
      escape_control_characters(submission.repository), submission.commit);
  for (const auto& event : submission.events)
    text += fmt::format("  {}  {}\n", escape_control_characters(event->time),
                        escape_control_characters(event->note));
  for (const auto& diagnostic : submission.failure->diagnostics)
    text += fmt::format("\n{}\n  {}\n", escape_control_characters(diagnostic->summary),
                        escape_control_characters(diagnostic->next_action));
  if (submission.status == status::kPaused)
    text += fmt::format("\n{}\n", escape_control_characters(submission.registration_error.value_or("")));
  bool is_registrable = false;
  if (submission.review_sha256 && !args.has_option("--json")) {
    const ReviewDocument review = registry.load_delivered_review(submission);
    is_registrable = review->outcome == get_enum_name(review::ReviewOutcome::neutral);
    text += describe_review(review.get_json(), *submission.review_sha256);
  }
  Json document = submission.document;
  if (const auto paths = list_files_awaiting_consent(registry, submission)) {
    document.set("public_files", to_json(*paths));
    text += fmt::format("\n{}\n", join(describe_public_files(*paths), "\n"));
  }
  args.print_result(document, text + format_next_step(submission, is_registrable));
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
