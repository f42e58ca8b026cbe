#include "attempts.hpp"

#include <algorithm>
#include <ranges>

#include "audit/planning/paths.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxAttemptCount = 12;

bool has_path_error(const RunContext& context, const Trial& trial) {
  if (trial.result.has_succeeded() || (trial.result.termination_reason != system::TerminationReason::exited &&
                                       trial.get_run().failures.empty()))
    return false;
  const std::string error_text = trial.get_error_text();
  // A missing module is a path error only if the package contains that module.
  const auto module = Regex(R"(No module named '(?:\w+\.)*\K\w+)").search(error_text);
  return Regex(context.policy.path_errors).match(error_text) ||
         (module && std::ranges::any_of(context.source.get_inventory().files, [&](const FileRecord& file) {
            const std::string path = "/" + file.path.str();
            return path.ends_with(fmt::format("/{}.py", *module)) ||
                   path.contains(fmt::format("/{}/", *module));
          }));
}

// Adds the next of the `approved` repairs to `repairs`: aliases before patches, and a guessed alias only if
// an error names it. Returns false if it added none.
bool add_repairs(const Repairs& approved, const Trial& trial, Repairs& repairs) {
  const std::string error_text = trial.get_error_text();
  // A run that skipped its failures has shown every error, so a repair that concerns none would only cost a
  // rerun.
  const auto& failures = trial.get_run().failures;
  const bool may_hide_path = failures.empty() || error_text.contains("working directory");
  const Repairs before = repairs;
  for (const Alias& alias : approved.aliases) {
    const bool is_named_in_error = error_text.contains(get_base_name(to_forward_slashes(alias.path)));
    if (!std::ranges::contains(before.aliases, alias) &&
        (is_named_in_error || (!alias.is_guess && may_hide_path)))
      repairs.aliases.push_back(alias);
  }
  const bool has_relevant_patch =
      failures.empty() || std::ranges::any_of(approved.patches, [&](const Patch& patch) {
        return std::ranges::contains(failures, patch.file.str(), &Failure::file);
      });
  if (repairs.aliases == before.aliases && has_relevant_patch) repairs.patches = approved.patches;
  return repairs.aliases != before.aliases || repairs.patches != before.patches;
}

bool has_path_ending_with(std::string_view text, std::string_view name) {
  static const Regex path_terminator(R"(^/?(?:['"`:,)\s]|\u2019|$))");
  const std::string suffix = fmt::format("/{}", name);
  for (auto offset = text.find(suffix); offset != std::string_view::npos;
       offset = text.find(suffix, offset + 1)) {
    if (path_terminator.match(text.substr(offset + suffix.size()))) return true;
  }
  return false;
}

// Returns true if `trial` read every file that `first` read, and either read more or wrote a path that the
// error of `first` names. Exit status 0 is insufficient: in a wrong directory, code may skip its work or read
// a stale copy.
bool has_progressed(Trial& trial, Trial& first) {
  const auto before = first.list_read_files();
  const auto after = trial.list_read_files();
  const Inventory written_before = first.list_written_files();
  const bool wrote_failed_path =
      std::ranges::any_of(trial.list_written_files().files, [&](const FileRecord& file) {
        return !std::ranges::contains(written_before.files | std::views::transform(&FileRecord::path),
                                      file.path) &&
               std::ranges::any_of(split(file.path.str(), '/'),
                                   [&](auto part) { return has_path_ending_with(first.summary, part); });
      });
  return std::ranges::includes(after, before) && (after.size() > before.size() || wrote_failed_path);
}

// Runs `approval`'s plan from `repairs` on, adding its other repairs for as long as a path fails.
Attempts run_with_repairs(const RunContext& context, const Approval& approval, Repairs repairs,
                          ErrorHandling handling) {
  const Command plan = approval.approved.value_or(Command());
  for (Attempts attempts{.approval = &approval};; attempts.last_trial.reset()) {
    attempts.last_trial = std::make_unique<Trial>(context, plan, repairs, handling);
    if (attempts.earlier_summaries.size() == kMaxAttemptCount ||
        !has_path_error(context, *attempts.last_trial) ||
        !add_repairs(approval.repairs, *attempts.last_trial, repairs))
      return attempts;
    const bool is_as_submitted = attempts.earlier_summaries.empty() && handling == ErrorHandling::stop;
    context.stage.log_event(is_as_submitted ? "As submitted, it did not finish" : "It did not finish yet",
                            attempts.last_trial->summary, provenance::EventStatus::warning);
    context.stage.log_event(
        "Running again",
        "with " + format_count(repairs.aliases.size() + repairs.patches.size(), "path repair"));
    attempts.earlier_summaries.push_back(attempts.last_trial->summary);
  }
}

// Replaces `best` with the attempts from another directory, if a path failed and they get further.
void try_other_directories(const RunContext& context, const Approval& approval, ErrorHandling handling,
                           Attempts& best) {
  for (const Approval& other : approval.alternatives) {
    if (!has_path_error(context, *best.last_trial)) return;
    context.stage.log_event("Trying another directory",
                            truncate_utf8(other.approved.value_or(Command()).to_shell_command(), 200));
    Attempts next = run_with_repairs(context, other, {}, handling);
    if (!has_progressed(*next.last_trial, *best.last_trial)) {
      context.stage.log_event("It got no further there", next.last_trial->summary);
      continue;
    }
    next.first_directory_failure = best.first_directory_failure.value_or(
        best.earlier_summaries.empty() ? best.last_trial->summary : best.earlier_summaries.front());
    best = std::move(next);
  }
}

}  // namespace

Attempts run_to_first_error(const RunContext& context, const Approval& approval) {
  context.stage.log_event("Running in the sandbox",
                          truncate_utf8(approval.approved.value_or(Command()).to_shell_command(), 200));
  Attempts best = run_with_repairs(context, approval, {}, ErrorHandling::stop);
  try_other_directories(context, approval, ErrorHandling::stop, best);
  return best;
}

void run_past_errors(const RunContext& context, const Approval& approval, Attempts& attempts) {
  const Trial& stopped = *attempts.last_trial;
  if (stopped.result.termination_reason != system::TerminationReason::exited ||
      stopped.result.has_succeeded())
    return;
  context.stage.log_event("It stopped at an error", stopped.summary, provenance::EventStatus::warning);
  context.stage.log_event("Running again, skipping each statement that fails");
  Attempts next =
      run_with_repairs(context, *attempts.approval, stopped.get_run().repairs, ErrorHandling::skip);
  // Another directory has not been tried if the first error was not a path's. It is not worth a whole run if
  // the code found data from this one.
  const bool has_read_data =
      std::ranges::any_of(next.last_trial->list_read_files(), [&](const std::string& path) {
        return std::ranges::contains(context.policy.data_extensions, get_lowercase_extension(path));
      });
  if (attempts.approval == &approval && !has_path_error(context, stopped) && !has_read_data)
    try_other_directories(context, approval, ErrorHandling::skip, next);
  if (next.last_trial->get_run().failures.empty()) {
    // Only a run with ErrorHandling::stop can count as finished. Without a new repair, `attempts` is
    // retained.
    if (next.earlier_summaries.empty() && !next.first_directory_failure) return;
    next.last_trial = std::make_unique<Trial>(context, next.approval->approved.value_or(Command()),
                                              next.last_trial->get_run().repairs, ErrorHandling::stop);
  } else {
    next.first_attempt_summary = attempts.first_directory_failure.value_or(
        attempts.earlier_summaries.empty() ? stopped.summary : attempts.earlier_summaries.front());
  }
  next.earlier_summaries.insert_range(next.earlier_summaries.begin(), attempts.earlier_summaries);
  if (attempts.first_directory_failure) next.first_directory_failure = attempts.first_directory_failure;
  attempts = std::move(next);
}

Run Attempts::publish() const {
  Run run = last_trial->publish_run(kFirstRun);
  run.earlier_attempts = earlier_summaries;
  run.first_directory_failure = first_directory_failure;
  run.first_attempt_summary = first_attempt_summary;
  run.rejections = approval->rejections;
  return run;
}

}  // namespace referee::audit
