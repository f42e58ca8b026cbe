#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "registry/github/workflows.hpp"
#include "registry/palomar/failure_report.hpp"
#include "registry/state/alerts.hpp"
#include "registry/state/queue.hpp"
#include "registry/state/schedule.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "ingest-failures",
    .summary =
        "Store why each failed verification or preflight failed, and whose fault it is, in the submission's "
        "record.",
    .example = "referee ingest-failures --registry palomar",
};

const RunReference& get_failed_run(const Submission& submission, VerificationMode mode) {
  return mode == VerificationMode::preflight ? *submission.preflight_run : *submission.run;
}

FailureReport fetch_report(const Profile& profile, const Submission& submission, VerificationMode mode) {
  const std::int64_t run_id = get_failed_run(submission, mode).id.get_integer().value_or(0);
  if (run_id < 1)
    throw make_setup_error("mechanical.no_run", fmt::format("the record of {} names no run", submission.id),
                           "have the source verified again");
  FileMap artifact = Workflows(profile)
                         .get_reporting_run(run_id, submission.id, mode == VerificationMode::preflight)
                         .artifact;
  const std::string name(review::MechanicalReport::kFile);
  const Json report = parse_json(artifact[name], name);
  profile.secrets.require_no_secret(report, name);
  return read_failure_report(report, submission, mode);
}

// With no report that can be trusted, nothing shows that the submitter is at fault.
FailureReport make_unavailable_report(const Profile& profile, VerificationMode mode, const Error& cause) {
  const Diagnostic diagnostic{
      .code = "palomar.diagnostics_unavailable",
      .stage = "reporting",
      .owner = "palomar",
      .summary = "The registry could not read why the run failed.",
      .explanation = truncate_utf8(profile.secrets.redact_secrets(cause.summary), 1999),
      .next_action = "Do not change the repository. An operator will look at the run.",
      .retryable = true};
  return {.phase = get_default_phase(mode), .diagnostics = {DiagnosticDocument(to_json(diagnostic))}};
}

void store_failure(const FailureReport& failure, VerificationMode mode, const RunReference& run,
                   StateChange& change) {
  change.set(&Submission::failure, failure.to_stored_failure(mode, run));
  for (const auto& diagnostic : failure.diagnostics) {
    if (!diagnostic->is_submitter_error()) raise_alert(*diagnostic, run.url.value_or(""), change);
  }
  if (failure.has_submitter_error())
    return change.set_status(
        failure.phase == "preparation" ? status::kChangesRequired : status::kVerificationFailed,
        "The repository needs changes");
  change.set_status(
      mode == VerificationMode::preflight ? status::kPreflightFailed : status::kVerificationError,
      "The check could not be completed, through no fault of the submitter");
}

Submission ingest_failure(const Registry& registry, const Submission& submission) {
  const VerificationMode mode =
      submission.status == status::kPreflightReporting ? VerificationMode::preflight : VerificationMode::full;
  const RunReference& run = get_failed_run(submission, mode);
  FailureReport failure;
  try {
    failure = fetch_report(registry.get_profile(), submission, mode);
  } catch (const Error& error) {
    // An outage, or an error in the registry's configuration, says nothing about the run.
    if (error.exit_code != ExitCode::rejected || classify_failure(error) != FailureCategory::counted ||
        error.code == "registry.no_workflows" || error.summary.contains("answered 403"))
      throw;
    failure = make_unavailable_report(registry.get_profile(), mode, error);
  }
  return registry.update_submission(
      submission.id, "Report the failure of", [&](const Submission& live, StateChange& change) {
        if (live.status == submission.status && get_failed_run(live, mode).id == run.id)
          store_failure(failure, mode, run, change);
      });
}

ExitCode run(const Args& args) {
  const Registry registry(args);
  registry.get_profile().require_writes_allowed();
  Json rows = Json::make_array();
  std::string text;
  const ExitCode exit_code =
      for_each_submission(read_queue(registry), kUsage.name, [&](const Submission& submission) {
        if (submission.status != status::kPreflightReporting &&
            submission.status != status::kVerificationReporting)
          return;
        const Submission after = ingest_failure(registry, submission);
        rows.push_back(Json::make_object({{"id", after.id}, {"status", after.status}}));
        text += fmt::format("{}\t{}\n", after.id, escape_control_characters(after.status));
      });
  args.print_result(Json::make_object({{"submissions", rows}}), text);
  return exit_code;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
