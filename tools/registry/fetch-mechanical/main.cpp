#include <algorithm>

#include "audit/schema/plots.hpp"
#include "core/base/text.hpp"
#include "proof/kernel/kernel_policy.hpp"
#include "provenance/packet/stage.hpp"
#include "registry/github/workflows.hpp"
#include "registry/palomar/report.hpp"
#include "registry/state/intake.hpp"
#include "registry/submission/authorization.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "fetch-mechanical",
    .summary = "Get the report of the verification run that the submission's record names, and bind the two.",
    .example = "referee fetch-mechanical --packet .referee/a1b2c3d4e5f6",
    .options = {provenance::kPacketOption},
};

ReportDocument load_matching_report(FileMap& artifact, const Submission& submission) {
  const auto file = artifact.find(review::MechanicalReport::kFile);
  if (file == artifact.end())
    throw make_setup_error("mechanical.no_artifact",
                           fmt::format("the run left no {}", review::MechanicalReport::kFile),
                           "have the source verified again");
  ReportDocument report(parse_json(file->second, file->first));
  if (report->status == "fail" || report->status == "error") {
    const auto diagnostics = read_lenient<VerifierOutcome>(report.get_json()).diagnostics;
    const Diagnostic first = diagnostics.empty()
                                 ? Diagnostic{.owner = "verifier", .summary = "it gives no reason"}
                                 : diagnostics.front();
    throw make_setup_error(
        "mechanical.failed",
        fmt::format("the run succeeded, but its report says that verification failed, which is "
                    "the {}'s to correct: {}",
                    first.owner, first.summary),
        "`referee auto`, then `referee ingest-failures`, tells the submitter");
  }
  require_matching_report(submission, report.get_json());
  proof::require_trusted_kernel(report.get_json());
  return report;
}

FileMap fetch_from_workflow(const Profile& profile, const Submission& submission) {
  const auto* run_id = submission.run->id.get_if<std::int64_t>();
  if (run_id == nullptr || *run_id < 1)
    throw make_setup_error("mechanical.no_run",
                           fmt::format("the record of {} names no verification run", submission.id),
                           "have the source verified");
  Workflows workflows(profile);
  const HostedVerificationRun run = workflows.get_verification_run(*run_id, submission.id);
  FileMap artifact = workflows.download_artifact(*run_id, "mechanical-report-" + submission.id.str());
  const ReportDocument report = load_matching_report(artifact, submission);
  if (report->workflow_url != run.workflow_url)
    throw make_setup_error("mechanical.unbound",
                           fmt::format("the report's `workflow_url` is not {}", run.workflow_url),
                           "have the source verified again");
  if (profile.format == FormatKind::palomar)
    check_palomar_report(profile, report, *submission.requested_paths);
  workflows.require_on_main(run.workflow_commit);
  artifact[std::string(review::VerificationRun::kFile)] = write_json(to_json(run));
  return artifact;
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const auto request = stage.load<review::ReviewRequest>();
  const Registry registry(args, request.registry);
  const Submission submission = registry.load_submission(request.submission_id);

  FileMap artifact = submission.is_stored() ? load_stored_run(registry, *submission.run)
                                            : fetch_from_workflow(registry.get_profile(), submission);
  if (submission.is_stored()) load_matching_report(artifact, submission);
  for (auto& [name, bytes] :
       review::make_evidence_digest_files(artifact[std::string(review::MechanicalReport::kFile)],
                                          artifact[std::string(review::VerificationRun::kFile)]))
    stage.write_file(name, std::move(bytes));
  for (auto& [name, bytes] : artifact) {
    if (std::ranges::contains(
            std::array{review::MechanicalReport::kFile, review::VerificationRun::kFile, audit::Plots::kFile},
            name))
      stage.write_file(name, std::move(bytes));
  }
  stage.save(submission.document, "state.json");
  stage.save(review::SubmissionSummary{.submission_id = submission.id,
                                       .repository = submission.repository,
                                       .commit = submission.commit,
                                       .authorization = submission.authorization.get_json(),
                                       .existing_id = submission.existing_id,
                                       .notes_for_the_reviewer = submission.context});
  stage.log_event(fmt::format("Bound the mechanical report to submission {}", submission.id));
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
