#include "trial.hpp"

#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "aliases.hpp"
#include "audit/planning/planned_scripts.hpp"
#include "captured.hpp"
#include "captured_results.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"
#include "core/regex/regex.hpp"
#include "environment.hpp"
#include "error_message.hpp"
#include "read_changes.hpp"

namespace referee::audit {
namespace {

constexpr double kMinProgressIntervalSeconds = 15;

FileMap apply_patches(const Tree& source, std::span<const Patch> patches, FileMap files, Run& run) {
  for (const auto& [file, before, after] : patches) {
    const auto [entry, is_new] = files.emplace(file.str(), "");
    if (is_new) entry->second = source.read_document(file.str());
    const Digest original_digest = compute_sha256(entry->second);
    entry->second = replace_all(entry->second, before, after);
    run.patched_files.push_back({file, original_digest, compute_sha256(entry->second)});
  }
  return files;
}

std::vector<std::string> build_command(const languages::RunPolicy& policy, const Command& plan,
                                       ErrorHandling handling) {
  std::vector<std::string> lines;
  for (auto step : plan.list_steps()) {
    if (const languages::Runner* runner = policy.find_runner_by_name(step.front());
        runner != nullptr && runner->command_prefix) {
      step.erase(step.begin());
      step.insert(step.begin(), runner->command_prefix->begin(), runner->command_prefix->end());
    }
    if (handling == ErrorHandling::skip)
      step.insert(step.begin(), {"run_step", std::to_string(lines.size())});
    if (handling == ErrorHandling::stop && plan.later_steps.empty()) return step;
    lines.push_back(quote_command(step));
  }
  return {
      "sh", "-c",
      handling == ErrorHandling::stop ? join(lines, " && ") : ". /referee/steps.sh; " + join(lines, "; ")};
}

std::string summarize_result(const languages::RunPolicy& policy, const Command& plan,
                             const system::SandboxLimits& limits, const system::SandboxResult& result,
                             std::span<const Failure> failures) {
  const std::string command =
      truncate_utf8(Command{plan.command, std::nullopt, plan.later_steps}.to_shell_command(), 200);
  if (result.has_succeeded()) return fmt::format("`{}` finished.", command);
  const std::string sentence = fmt::format("`{}` {}", command, result.describe_termination(limits));
  if (!failures.empty()) {
    return fmt::format("{} at {}: {} (referee skipped {} and ran the others.)",
                       result.termination_reason == system::TerminationReason::exited
                           ? fmt::format("`{}` failed", command)
                           : sentence + ", and had failed",
                       failures[0].format_location(), failures[0].message,
                       format_count(failures.size(), "failed statement"));
  }
  const languages::Runner* runner = policy.find_runner_by_name(plan.command.front());
  if (result.termination_reason == system::TerminationReason::not_started && runner != nullptr) {
    const bool is_installable = runner->language == "r" || runner->language == "python";
    return fmt::format("{}, because {} is not installed under /usr. Install it{}: sudo apt-get install {}",
                       sentence, runner->program, is_installable ? " with --install-dependencies, or" : "",
                       runner->package);
  }
  const std::string message = result.termination_reason > system::TerminationReason::not_started
                                  ? ""
                                  : find_error_message(result.stderr_text);
  return message.empty() ? sentence + "." : fmt::format("{}: {}", sentence, message);
}

TemporaryDirectory make_capture_directory(const provenance::Stage& stage) {
  TemporaryDirectory directory = stage.make_temporary_directory();
  for (const char* name : {"keys", "missing", "results", "trace"})
    Directory(directory.get_path()).create_directories(name);
  return directory;
}

struct OutputLimitReached : std::exception {};

}  // namespace

std::span<const languages::Script> RunContext::get_scripts() const {
  if (!scripts) scripts = languages::read_scripts(policy, source);
  return *scripts;
}

Trial::Trial(const RunContext& context, const Command& plan, const Repairs& repairs, ErrorHandling handling,
             const FileMap& changed)
    : context_(context),
      run_{.plan = plan, .limits = context.job.limits, .repairs = repairs},
      captures_(make_capture_directory(context.stage)),
      copy_(context.stage, context.source, apply_patches(context.source, repairs.patches, changed, run_),
            captures_.get_path() / "trace") {
  for (const std::string& path : context.omitted_files)
    remove_tree(copy_.get_path() / RelativePath(path).str());
  system::SandboxJob job = context.job;
  const std::string cwd = plan.cwd ? plan.cwd->str() : "";
  job.command = build_command(context.policy, plan, handling);
  if (handling == ErrorHandling::skip)
    job.environment["REFEREE_DEADLINE"] = fmt::format(
        "{:.0f}", static_cast<double>(Instant::now().to_unix_seconds()) + job.limits.timeout_seconds);
  job.directory = fmt::format("{}/{}", kSandboxWorkDirectory, cwd);
  job.mounts.insert(job.mounts.begin(), {{copy_.get_path(), std::string(kSandboxWorkDirectory), true},
                                         {captures_.get_path(), "/capture", true}});
  add_aliases(repairs.aliases, cwd, Directory(copy_.get_path()), job, list_step_directories(plan));
  for (const system::Mount& mount : context.job.mounts) {
    std::erase_if(job.links, [&](const auto& link) {
      return (mount.target + "/").starts_with(link.first + "/") || link.first.starts_with(mount.target + "/");
    });
  }
  run_job(std::move(job), handling);
  if (handling == ErrorHandling::skip) analyze_trace(plan);
  // The trace's offsets into the streams must stay valid.
  result.stdout_text =
      redact_directories(context.job, std::move(result.stdout_text), !impact_.tainted_output[0].empty());
  result.stderr_text =
      redact_directories(context.job, std::move(result.stderr_text), !impact_.tainted_output[1].empty());
  for (Failure& failure : impact_.failures)
    failure.message = redact_directories(context.job, failure.message);
  run_.failures = {impact_.failures};
  summary = summarize_result(context.policy, plan, run_.limits, result, run_.failures);
  if (const auto error = result.has_succeeded() ? find_ignored_error() : std::nullopt) {
    summary = fmt::format("{}, but it ignored an error: {}", summary.substr(0, summary.size() - 1), *error);
    result.exit_code = 1;
    summary = redact_directories(context.job, summary);
  }
}

std::optional<std::string> Trial::find_ignored_error() const {
  constexpr std::size_t kMaxErrorBytes = 4096;
  // A shell script without `set -e` goes on when it finds no interpreter for an analysis.
  static const Regex missing_interpreter(
      R"((?mi)^.*: (?:\d+: )?(?:stata[\w-]*|matlab|julia|sas|Rscript|R|python[\d.]*): (?:command )?not found$)");
  if (const Fd file = Directory(captures_.get_path()).try_open_file(RelativePath("error"))) {
    std::string text(kMaxErrorBytes, '\0');
    text.resize(std::max<ssize_t>(read(file.get(), text.data(), text.size()), 0));
    return format_error_message(text);
  }
  const auto line = result.stderr_text.contains("not found") ? missing_interpreter.search(result.stderr_text)
                                                             : std::nullopt;
  return line ? std::optional(format_error_message(*line)) : std::nullopt;
}

void Trial::run_job(system::SandboxJob job, ErrorHandling handling) {
  // steps.sh sends the output to files, whose sizes the trace records at each statement.
  const Directory captures(captures_.get_path());
  std::vector<std::pair<Fd, std::string*>> streams;
  if (handling == ErrorHandling::skip) {
    for (const auto& [name, text] :
         {std::pair("trace/stdout", &result.stdout_text), {"trace/stderr", &result.stderr_text}}) {
      std::ignore = captures.create_file(RelativePath(name), false);
      streams.emplace_back(captures.open_file(RelativePath(name)), text);
    }
  }
  const auto is_over_output_limit = [&] {
    std::uint64_t bytes = 0;
    for (const auto& [file, text] : streams)
      bytes += static_cast<std::uint64_t>(lseek(file.get(), 0, SEEK_END));
    return bytes > job.limits.output_bytes;
  };
  const Instant start = Instant::now();
  job.on_tick = [&, reported_seconds = 0.0]() mutable {
    copy_.process_file_events();
    if (is_over_output_limit()) throw OutputLimitReached();
    const double seconds = Instant::now().get_seconds_since(start);
    if (seconds < reported_seconds + std::max(kMinProgressIntervalSeconds, reported_seconds / 10)) return;
    reported_seconds = seconds;
    log_message(fmt::format("run-case: still running after {:.0f} s, with {} fitted; Ctrl-C stops it",
                            seconds, format_count(count_fitted_models(captures), "model")));
  };
  try {
    result = system::run_sandboxed(job);
  } catch (const OutputLimitReached&) {
    result.termination_reason = system::TerminationReason::output_limit;
  }
  // The sandbox reports such directories as an exceeded limit, so a run that exited has none.
  if (result.termination_reason != system::TerminationReason::exited) {
    captures.remove_deep_directories();
    Directory(copy_.get_path()).remove_deep_directories();
  }
  if (is_over_output_limit()) result.termination_reason = system::TerminationReason::output_limit;
  for (const auto& [file, text] : streams) {
    text->resize(std::min<std::uint64_t>(lseek(file.get(), 0, SEEK_END), job.limits.output_bytes));
    text->resize(std::max<ssize_t>(pread(file.get(), text->data(), text->size(), 0), 0));
  }
}

void Trial::analyze_trace(const Command& plan) {
  const auto summarize_step = [&](std::size_t index) {
    StepSummary step;
    const auto steps = plan.list_steps();
    if (index >= steps.size()) return step;
    step.name = truncate_utf8(quote_command(steps[index]), 100);
    for (const languages::Script* script : find_step_scripts(context_.get_scripts(), plan, index)) {
      const StatementEffects effects = find_lexical_effects(*script);
      step.effects.calls.append_range(effects.calls);
      step.effects.strings.append_range(effects.strings);
      step.effects.string_calls.append_range(effects.string_calls);
    }
    return step;
  };
  const auto list_paths = [](const Inventory& inventory) {
    return inventory.files | std::views::transform([](const FileRecord& file) { return file.path.str(); }) |
           std::ranges::to<std::vector>();
  };
  const Directory captures(captures_.get_path());
  captures.walk([](const DirectoryEntry& /*entry*/) { return true; }, PermissionPolicy::grant_access);
  impact_ =
      analyze_failures(load_trace(captures), {.policy = context_.policy,
                                              .accesses = copy_.list_accesses(),
                                              .source_files = list_paths(context_.source.get_inventory()),
                                              .written_files = list_paths(copy_.list_written_files()),
                                              .stderr_text = result.stderr_text,
                                              .summarize_step = summarize_step});
  if (!impact_.failures.empty()) result.exit_code = 1;
}

std::string Trial::get_error_text() const {
  if (run_.failures.empty())
    return system::get_last_lines(result.stderr_text, 60) + system::get_last_lines(result.stdout_text, 10) +
           find_ignored_error().value_or("");
  std::string text;
  for (const Failure& failure : run_.failures) text += failure.message + "\n";
  return text;
}

std::vector<std::string> Trial::list_unmet_requires() const {
  std::vector<std::string> names;
  Directory(captures_.get_path())
      .walk(
          [&](const DirectoryEntry& entry) {
            if (entry.path.starts_with("missing/") && names.size() < 200)
              names.emplace_back(get_base_name(entry.path));
            return entry.path == "missing";
          },
          PermissionPolicy::grant_access);
  return names;
}

std::set<std::string> Trial::list_read_files() {
  Run run;
  copy_.record_reads(run);
  std::set<std::string> names;
  for (const auto& file : run.read_files) names.insert(file.name);
  return names;
}

Run Trial::publish_run(RunFiles files) {
  constexpr std::size_t kMaxStaleFiles = 1000;
  provenance::Stage& stage = context_.stage;
  run_.summary = summary;
  run_.termination_reason = result.termination_reason;
  if (result.termination_reason == system::TerminationReason::exited) run_.exit_code = result.exit_code;
  for (const auto& [path, failure] : impact_.stale_files) {
    if (std::ranges::contains(context_.policy.data_extensions, get_lowercase_extension(path)) &&
        is_utf8(path) && run_.stale_files.size() < kMaxStaleFiles)
      run_.stale_files[path] = impact_.failures.at(failure).format_location();
  }
  const ModelIndexes model_indexes = publish_captures(stage, files, captures_.get_path(), impact_);
  const Directory captures(captures_.get_path());
  const std::size_t model_count = model_indexes.size();
  const std::size_t fitted_count = std::max(model_count, count_fitted_models(captures));
  if (const std::size_t count = publish_results(stage, files, captures, model_indexes, impact_); count > 0)
    run_.dropped_result_count = count;
  run_.has_unseeded_draws = captures.contains("unseeded");
  run_.read_changes = {load_read_changes(captures, context_.source.get_inventory())};
  if (fitted_count > model_count) run_.dropped_model_count = fitted_count - model_count;
  run_.written_files = copy_.publish_outputs(stage, files, result, impact_, context_.job);
  const std::string products =
      fmt::format("it wrote {}{}", format_count(run_.written_files.size(), "file"),
                  fitted_count > 0 ? " and fitted " + format_count(fitted_count, "model") : "") +
      (fitted_count > model_count ? fmt::format(", of which referee kept {} for a refit", model_count) : "");
  if (result.has_succeeded()) {
    stage.log_event("The run finished", products);
  } else {
    run_.error_tail = system::get_last_lines(result.stderr_text, 20);
    const bool is_first = files.name == kFirstRun.name;
    stage.log_event(run_.was_started() ? "The run did not finish" : "The run was not started",
                    is_first ? summary : products,
                    is_first ? provenance::EventStatus::failed : provenance::EventStatus::warning);
  }
  copy_.record_reads(run_);
  stage.write_file(files.get_stdout_path(), std::move(result.stdout_text));
  stage.write_file(files.get_stderr_path(), std::move(result.stderr_text));
  return run_;
}

}  // namespace referee::audit
