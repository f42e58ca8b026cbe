#include <ranges>

#include <algorithm>

#include "attempts.hpp"
#include "audit/peerproof/bundle.hpp"
#include "audit/schema/canary.hpp"
#include "audit/schema/request.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "core/tree/lfs.hpp"
#include "environment.hpp"
#include "libraries.hpp"
#include "read_changes.hpp"
#include "system/sandbox/policy.hpp"
#include "trial.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "run-case",
    .summary =
        "Run the approved plan in the sandbox, on a copy of the package: as submitted, and then with the "
        "approved repairs if a path fails, and then skipping each statement that fails. Record what it read, "
        "printed, "
        "wrote and fitted. Print `install` if the environment must first get more libraries.",
    .example = "referee run-case --packet .referee/ID --timeout 7200",
    .options = system::add_limit_options(
        {provenance::kPacketOption,
         {"--step", "NAME",
          "Run it as it last worked: `repeat`, `reseeded` with other seeds, `fresh` without its caches, or "
          "`canary` or `all-columns` on the changed data"}}),
};

constexpr std::size_t kMaxLibraryRequests = 6;

// Records the missing libraries that may be installed. Returns false if there are none, or no retry is left.
bool request_libraries(provenance::Stage& stage, std::span<const MissingLibrary> missing,
                       const InstalledEnvironment& environment) {
  std::size_t round = 1;
  while (stage.contains(LibraryRequest::get_path(round))) ++round;
  const LibraryRequest request{select_installable_libraries(missing, environment)};
  if (request.libraries.empty() || round > kMaxLibraryRequests) return false;
  const auto names =
      request.libraries | std::views::transform(&Library::name) | std::ranges::to<std::vector>();
  stage.log_event("The run also needs", format_truncated_list(names, 40), provenance::EventStatus::warning);
  // The next lock is made from it and the next run from that lock, so it must not depend on this run's
  // inputs.
  stage.publish_side_effect(fmt::format("run-case/library-request-{}", round),
                            {{LibraryRequest::get_path(round), write_json(to_json(request))}},
                            Durability::process_crash);
  return true;
}

// Returns a sentence, after a space, on the Git LFS pointers that the run read in place of data; or "".
std::string describe_lfs_pointers(const Tree& source, const Run& run) {
  std::vector<std::string> paths;
  for (const paper::Document& document : run.read_files) {
    const FileRecord* file = source.get_inventory().find(document.name);
    if (file != nullptr && file->bytes <= kMaxLfsPointerBytes && is_lfs_pointer(source.read_file(*file)))
      paths.push_back(document.name);
  }
  return paths.empty()
             ? ""
             : fmt::format(" It read a Git LFS pointer in place of {}; `git lfs pull` fetches the data.",
                           format_truncated_list(paths, 4));
}

// Returns nullopt if it has requested more libraries. `environment` is null without --install-dependencies.
std::optional<Run> execute_first_run(const RunContext& context, const Approval& approval,
                                     const InstalledEnvironment* environment) {
  Attempts attempts = run_to_first_error(context, approval);
  if (environment != nullptr &&
      request_libraries(context.stage, find_missing_libraries(context, *attempts.last_trial), *environment))
    return std::nullopt;
  run_past_errors(context, approval, attempts);
  const auto missing = find_missing_libraries(context, *attempts.last_trial);
  if (environment != nullptr && request_libraries(context.stage, missing, *environment)) return std::nullopt;

  Run run = attempts.publish();
  if (!run.is_finished()) run.summary += describe_lfs_pointers(context.source, run);
  run.missing_libraries = describe_missing_libraries(missing, environment);
  for (const auto& [names, install, reason] : run.missing_libraries)
    context.stage.log_event("Missing: " + format_truncated_list(names, 40), reason.value_or("use " + install),
                            provenance::EventStatus::warning);
  if (run.plan)
    run.runtimes =
        query_runtime_versions(context.policy, context.job, *run.plan, context.source.get_inventory());
  run.variables = context.policy.environment;
  run.variables.insert(system::get_sandbox_policy().environment.begin(),
                       system::get_sandbox_policy().environment.end());
  return run;
}

struct Rerun {
  RunFiles files;
  std::string_view description;
  std::string_view data;  // the tree of files that replace the package's
};
constexpr auto kReruns = std::to_array<Rerun>(
    {{kRepeatRun, "unchanged"},
     {kReseededRun, "with other seeds"},
     {kFreshRun, "without the files that it can write itself"},
     {kCanaryRun, "on the changed data", CanaryPlan::kChangedDataDirectory},
     {kAllColumnsRun, "with every column changed", CanaryPlan::kAllColumnsDataDirectory}});

// A cache would hide the changes of the all-columns run, so that omits the caches if the code works without
// them.
std::vector<std::string> list_omitted_caches(provenance::Stage& stage, const std::string& step) {
  const std::string fresh_path = kFreshRun.get_record_path();
  const bool omits_caches =
      step == kFreshRun.name || (step == kAllColumnsRun.name && stage.contains(fresh_path) &&
                                 stage.load<Run>(fresh_path).is_finished());
  if (!omits_caches) return {};
  return stage.load<CanaryPlan>().caches;
}

// An assertion about the original data would stop a run on changed data.
void disable_assertions(RunContext& context) {
  static const Regex python_assertion(R"((?m)^\s*assert\s)");
  context.job.environment["REFEREE_CHANGED_DATA"] = "1";
  // Python then has no cached byte code for its libraries, so it is not set without need.
  if (std::ranges::any_of(context.get_scripts(), [](const languages::Script& script) {
        return python_assertion.search(script.code).has_value();
      }))
    context.job.environment["PYTHONOPTIMIZE"] = "1";
}

void execute_rerun(RunContext& context, const Args& args, const std::string& step) {
  provenance::Stage& stage = context.stage;
  const auto first = stage.load<Run>();
  if (!first.plan)
    throw make_setup_error("packet.unfinished",
                           fmt::format("--step {} needs a first run, but {} has no plan", step, Run::kFile),
                           "run run-case without --step");
  context.job.limits = system::parse_sandbox_limits(args, first.limits);
  const Rerun& rerun =
      *std::ranges::find(kReruns, step, [](const Rerun& candidate) { return candidate.files.name; });
  const RunFiles files = rerun.files;
  stage.log_event(fmt::format("Running again, {}", rerun.description));
  if (step == kReseededRun.name) context.job.environment["REFEREE_RESEED"] = "1";
  if (!rerun.data.empty()) disable_assertions(context);
  if (stage.contains(files.get_read_changes_path()))
    request_read_changes(stage.load<ReadChangeRequest>(files.get_read_changes_path()), context.job);
  const FileMap changed = rerun.data.empty() ? FileMap() : stage.open_tree(rerun.data).read_all();
  context.omitted_files = list_omitted_caches(stage, step);
  std::erase_if(context.omitted_files, [&](const std::string& path) { return changed.contains(path); });
  const ErrorHandling handling = first.failures.empty() ? ErrorHandling::stop : ErrorHandling::skip;
  stage.save(Trial(context, *first.plan, first.repairs, handling, changed).publish_run(files),
             files.get_record_path());
}

ExitCode run(const Args& args) {
  const std::string step =
      args.get_choice("--step", {"repeat", "reseeded", "fresh", "canary", "all-columns"}, "");
  provenance::Stage stage(args, step.empty() ? std::nullopt : std::optional(SafeName(step)));
  const auto request = stage.load<AuditRequest>();
  const languages::RunPolicy policy = languages::RunPolicy::load_default();
  const Tree source = stage.open_tree("source");
  RunContext context{stage, policy, source, make_audit_job(policy, request.env)};
  system::SandboxLimits& limits = context.job.limits = system::parse_sandbox_limits(args, request.run_limits);
  if (const auto bundle = peerproof::load_supplied_bundle(stage); bundle && bundle->timeout_seconds)
    limits.timeout_seconds = std::min(limits.timeout_seconds, *bundle->timeout_seconds);
  std::optional<InstalledEnvironment> environment;
  if (request.installs_dependencies == true) environment.emplace(stage, source, context.job);

  if (!step.empty()) {
    execute_rerun(context, args, step);
  } else if (const auto approval = stage.load<Approval>(); !approval.approved) {
    stage.save(Run{.summary = approval.reason, .limits = limits});
  } else if (const auto first = execute_first_run(context, approval, environment ? &*environment : nullptr)) {
    stage.save(*first);
  } else {
    print("install\n");
    return ExitCode::ok;
  }
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
