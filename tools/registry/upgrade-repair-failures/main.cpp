#include <algorithm>

#include "core/base/text.hpp"
#include "registry/forge/sources.hpp"
#include "registry/metadata_repair/preflight.hpp"
#include "registry/palomar/failure_report.hpp"
#include "registry/state/queue.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "upgrade-repair-failures",
    .summary =
        "Run today's preflight on each submission that failed under profile 1 for missing sections, and "
        "store its guidance instead. Prints their ids.",
    .example = "referee upgrade-repair-failures --registry palomar",
    .options = {{"--submission", "ID", "Only this one"}},
};

bool is_eligible(const Submission& submission) {
  const StoredFailure& failure = *submission.failure;
  return submission.status == status::kChangesRequired && submission.repair.is_null() &&
         failure.profile_version == 1 &&
         std::ranges::any_of(failure.diagnostics, [](const DiagnosticDocument& diagnostic) {
           return diagnostic->code == "formalization.missing_sections";
         });
}

FailureReport regenerate_failure_report(const Registry& registry, const Submission& submission) {
  const Preflight preflight(registry);
  if (!is_github_name(submission.repository))
    throw make_input_error("source.bad_location",
                           fmt::format("the source {} is not on GitHub", submission.repository),
                           "leave its guidance as it is");
  const system::GitRepository objects = fetch_source(registry.get_forge(), registry.get_profile(),
                                                     {submission.get_source(), submission.is_stored()},
                                                     registry.get_cache_directory(), FetchDepth::shallow);
  FailureReport failure = read_failure_report(
      preflight.run_verifier(submission, objects, submission.repository, submission.commit).get_json(),
      submission, VerificationMode::preflight);
  if (failure.profile_version.get_integer() >= 3 && !failure.repair_draft.is_null() &&
      std::ranges::all_of(failure.diagnostics, [](const DiagnosticDocument& diagnostic) {
        return diagnostic->is_submitter_error();
      }))
    return failure;
  throw make_setup_error("repair.no_guidance",
                         fmt::format("the preflight of {} gave no draft of profile 3 or later, or failed "
                                     "through no fault of the submitter",
                                     submission.id),
                         "referee doctor");
}

ExitCode run(const Args& args) {
  const Registry registry(args);
  registry.get_profile().require_writes_allowed();
  const auto id = args.find("--submission");
  std::vector<std::string> upgraded;
  const ExitCode exit_code = for_each_submission(
      id ? Queue{.open = {registry.load_submission(SubmissionId(*id))}} : read_all_submissions(registry),
      kUsage.name, [&](const Submission& submission) {
        if (!is_eligible(submission)) return;
        const FailureReport failure = regenerate_failure_report(registry, submission);
        const Submission after = registry.update_submission(
            submission.id, "Upgrade the guidance of", [&](const Submission& live, StateChange& change) {
              if (!is_eligible(live)) return;
              JsonDocument<StoredFailure> stored = live.failure;
              stored.set(&StoredFailure::profile_version, failure.profile_version);
              stored.set(&StoredFailure::diagnostics, failure.diagnostics);
              stored.set(&StoredFailure::repair_draft, failure.repair_draft);
              change.set(&Submission::failure, stored);
              change.set_status(live.status, "The guidance on the metadata was brought up to date");
            });
        if (after.failure->repair_draft == failure.repair_draft) upgraded.push_back(after.id.str());
      });
  if (upgraded.empty() && exit_code == ExitCode::ok)
    log_message("upgrade-repair-failures: no submission is eligible");
  args.print_result(Json::make_object({{"submissions", to_json(upgraded)}}),
                    upgraded.empty() ? "" : join(upgraded, "\n") + "\n");
  return exit_code;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
