// The author's run: the plan proposed, the decision on it, and what happened.
#pragma once

#include "audit/schema/canary.hpp"
#include "audit/schema/claims.hpp"
#include "audit/schema/llm_call.hpp"
#include "core/json/or_empty.hpp"
#include "core/tree/inventory.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::audit {

// Redirects a path that the code uses to a location in the package, without editing the code.
struct Alias {
  std::string path;                   // as written in the code
  std::optional<std::string> target;  // in the package; empty for its root, nullopt to create a directory
  bool is_guess = false;              // if so, it is applied only after an error names the path
  REFEREE_RECORD(JsonField("path", path), JsonField("target", target), JsonField("is_guess", is_guess))
  bool operator==(const Alias&) const = default;
};

// Replaces every `before` in a copy of the file.
struct Patch {
  RelativePath file;
  std::string before;
  std::string after;
  REFEREE_RECORD(JsonField("file", file), JsonField("before", before), JsonField("after", after))
  bool operator==(const Patch&) const = default;
};

struct Repairs {
  std::vector<Alias> aliases;
  std::vector<Patch> patches;
  REFEREE_RECORD(JsonField("aliases", aliases), JsonField("patches", patches))
};

struct Proposal {
  static constexpr std::string_view kFile = "plan.json";

  std::optional<Command> plan;
  std::string reason;                // where the plan came from, or why there is none
  std::vector<std::string> choices;  // candidate scripts, if the plan is ambiguous
  std::vector<std::string> data;     // the files that the plan is expected to read
  Repairs repairs;
  std::optional<LlmCall> call;
  std::vector<Proposal> alternatives;  // the same scripts from other directories, if none is specified
  REFEREE_RECORD(JsonField("plan", plan), JsonField("reason", reason), JsonField("choices", choices),
                 JsonField("data", data), JsonField("repairs", repairs), JsonField("call", call),
                 JsonField("elsewhere", alternatives))
};

struct Approval {
  static constexpr std::string_view kFile = "approval.json";

  std::optional<Command> approved;  // exactly what may run
  std::string reason;
  Repairs repairs;  // allowed if the code fails as submitted
  std::vector<std::string> rejections;
  std::vector<Approval> alternatives;  // the same plan from other directories, tried afterwards
  REFEREE_RECORD(JsonField("approved", approved), JsonField("reason", reason), JsonField("repairs", repairs),
                 JsonField("refusals", rejections), JsonField("elsewhere", alternatives))
};

struct WrittenFile {
  RelativePath path;
  std::uint64_t bytes = 0;
  Digest sha256;
  // Why the file is not evidence of what the run computed. If nullopt, it is stored under run/outputs/.
  std::optional<std::string> exclusion_reason;
  REFEREE_RECORD(JsonField("path", path), JsonField("bytes", bytes), JsonField("sha256", sha256),
                 JsonField("not_searched", exclusion_reason))
};

// The paths of one run in a packet. After the first run there may be an unchanged repeat, a run with other
// seeds, a run without caches, the canary run, and a run with every column changed.
struct RunFiles {
  std::string_view name;

  [[nodiscard]] std::string get_record_path() const { return fmt::format("{}.json", name); }
  [[nodiscard]] std::string get_stdout_path() const { return fmt::format("{}/stdout.txt", name); }
  [[nodiscard]] std::string get_stderr_path() const { return fmt::format("{}/stderr.txt", name); }
  [[nodiscard]] std::string get_outputs_directory() const { return fmt::format("{}/outputs", name); }
  // The spreadsheets, Word files and PDFs that the run wrote.
  [[nodiscard]] std::string get_documents_directory() const { return fmt::format("{}/documents", name); }
  [[nodiscard]] std::string get_echoes_path() const { return fmt::format("{}/echoes.json", name); }
  [[nodiscard]] std::string get_models_path() const { return fmt::format("{}/models.json", name); }
  [[nodiscard]] std::string get_results_path() const { return fmt::format("{}/results.json", name); }
  [[nodiscard]] std::string get_read_changes_path() const { return fmt::format("{}-reads.json", name); }
  [[nodiscard]] std::string get_captured_directory() const { return fmt::format("{}/captured", name); }
};
inline constexpr RunFiles kFirstRun{"run"};
inline constexpr RunFiles kRepeatRun{"repeat"};
inline constexpr RunFiles kReseededRun{"reseeded"};
inline constexpr RunFiles kFreshRun{"fresh"};
inline constexpr RunFiles kCanaryRun{"canary"};
inline constexpr RunFiles kAllColumnsRun{"all-columns"};

struct PatchedFile {
  RelativePath file;
  Digest before_sha256;
  Digest after_sha256;
  REFEREE_RECORD(JsonField("file", file), JsonField("before_sha256", before_sha256),
                 JsonField("after_sha256", after_sha256))
};

struct MissingLibraries {
  std::vector<std::string> names;
  std::string install_command;        // a shell command
  std::optional<std::string> reason;  // why an attempted installation failed
  REFEREE_RECORD(JsonField("names", names), JsonField("install", install_command),
                 JsonField("reason", reason))
};

// A statement, or a whole step of the plan, that failed and was skipped.
struct Failure {
  std::string file;
  std::optional<std::size_t> cell;  // of a notebook, within which `line` then counts
  std::optional<std::size_t> line;
  std::string message;
  bool is_consequence = false;  // of an earlier failure
  REFEREE_RECORD(JsonField("file", file), JsonField("cell", cell), JsonField("line", line),
                 JsonField("message", message), JsonField("is_consequence", is_consequence))

  [[nodiscard]] std::string format_location() const {
    return file + (cell ? fmt::format(", cell {}", *cell) : "") +
           (line ? fmt::format(", line {}", *line) : "");
  }
};

struct Run {
  static constexpr std::string_view kFile = "run.json";

  std::optional<Command> plan;  // nullopt if no plan was approved
  system::TerminationReason termination_reason = system::TerminationReason::not_started;
  std::optional<int> exit_code;
  std::string summary;  // a sentence
  std::string error_tail;
  system::SandboxLimits limits;
  std::vector<WrittenFile> written_files;
  std::map<std::string, std::string> runtimes;
  std::map<std::string, std::string> variables;
  std::vector<std::string> earlier_attempts;           // how each ended; the first was as submitted
  std::optional<std::string> first_directory_failure;  // how it ended in the first directory tried
  Repairs repairs;
  std::vector<PatchedFile> patched_files;
  std::vector<std::string> rejections;
  std::vector<MissingLibraries> missing_libraries;
  std::vector<paper::Document> read_files;  // with the digest as submitted, or as the run wrote it
  OrEmpty<std::vector<std::string>>
      read_back_files;  // those of `read_files` that it read only after writing them
  bool is_read_list_complete = false;
  std::optional<std::string>
      first_attempt_summary;  // how the first attempt ended, if this one skipped failures
  OrEmpty<std::vector<Failure>> failures;
  // Files that a failed statement should have written, each with that statement's location.
  OrEmpty<std::map<std::string, std::string>> stale_files;
  // The number of fitted models whose rows were not stored, because they exceeded a limit or were unreadable.
  std::optional<std::size_t> dropped_model_count;
  std::optional<std::size_t> dropped_result_count;  // likewise, for the results of models and tests
  std::optional<bool> has_unseeded_draws;           // a process drew random numbers before it set a seed
  OrEmpty<std::vector<DataChange>> read_changes;    // what the hooks changed for a `ReadChangeRequest`
  REFEREE_RECORD(JsonField("plan", plan), JsonField("ending", termination_reason),
                 JsonField("exit_code", exit_code), JsonField("summary", summary),
                 JsonField("error_tail", error_tail), JsonField("limits", limits),
                 JsonField("written", written_files), JsonField("runtimes", runtimes),
                 JsonField("variables", variables), JsonField("earlier_attempts", earlier_attempts),
                 JsonField("failed_elsewhere", first_directory_failure), JsonField("repairs", repairs),
                 JsonField("patched", patched_files), JsonField("refusals", rejections),
                 JsonField("missing", missing_libraries), JsonField("read", read_files),
                 JsonField("read_back", read_back_files), JsonField("saw_every_read", is_read_list_complete),
                 JsonField("as_submitted", first_attempt_summary), JsonField("failures", failures),
                 JsonField("stale_files", stale_files), JsonField("dropped_model_count", dropped_model_count),
                 JsonField("dropped_result_count", dropped_result_count),
                 JsonField("has_unseeded_draws", has_unseeded_draws), JsonField("read_changes", read_changes))

  [[nodiscard]] bool is_finished() const {
    return termination_reason == system::TerminationReason::exited && exit_code == 0;
  }
  [[nodiscard]] bool was_started() const {
    return plan && termination_reason != system::TerminationReason::not_started;
  }
  // Only after a complete run can the audit pass, or a mismatch with a captured model fail.
  [[nodiscard]] bool is_complete() const { return is_finished() && missing_libraries.empty(); }
};

// The parts of a run's output that are copied from the package or depend on a failed statement. For each
// file, by its path in the packet, the offsets alternate between the start and the end of a range.
struct ExcludedOutputRanges {
  std::map<std::string, std::vector<std::size_t>> byte_ranges;
  REFEREE_RECORD(JsonField("stretches", byte_ranges))
};

// The auditing machine, and the files that pin the package's dependencies.
struct Platform {
  static constexpr std::string_view kFile = "platform.json";

  std::string system;
  std::string kernel;
  std::string architecture;
  std::string referee;
  std::vector<paper::Document> lockfiles;
  REFEREE_RECORD(JsonField("system", system), JsonField("kernel", kernel),
                 JsonField("architecture", architecture), JsonField("referee", referee),
                 JsonField("lockfiles", lockfiles))
};

}  // namespace referee::audit
