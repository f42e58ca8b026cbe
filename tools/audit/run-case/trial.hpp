// One attempt at a plan, on a fresh copy of the package.
#pragma once

#include "failure_analysis.hpp"
#include "working_copy.hpp"

namespace referee::audit {

// The inputs that all trials of one stage share.
struct RunContext {
  provenance::Stage& stage;
  const languages::RunPolicy& policy;
  const Tree& source;
  system::SandboxJob job;                  // with the environment and the limits
  std::vector<std::string> omitted_files;  // of the package; the working copy lacks them

  // Lexes the package's scripts on first use, so that a successful run does not pay for it.
  [[nodiscard]] std::span<const languages::Script> get_scripts() const;

  mutable std::optional<std::vector<languages::Script>> scripts;
};

enum class ErrorHandling : std::uint8_t { stop, skip };

class Trial {
 public:
  // Runs the plan. `changed` holds files that replace the package's.
  Trial(const RunContext& context, const Command& plan, const Repairs& repairs, ErrorHandling handling,
        const FileMap& changed = {});

  // Publishes the streams, written files and captured models at the paths of `files`, and returns the record.
  Run publish_run(RunFiles files);
  std::set<std::string> list_read_files();  // of the package
  [[nodiscard]] Inventory list_written_files() const { return copy_.list_written_files(); }
  [[nodiscard]] const Run& get_run() const { return run_; }
  // Returns the text in which a missing path or library would be named.
  [[nodiscard]] std::string get_error_text() const;
  // Returns the R libraries that require() did not find.
  [[nodiscard]] std::vector<std::string> list_unmet_requires() const;

  system::SandboxResult result;  // if failures were skipped or ignored, its exit code is 1
  std::string summary;

 private:
  void run_job(system::SandboxJob job, ErrorHandling handling);
  [[nodiscard]] std::optional<std::string> find_ignored_error() const;
  void analyze_trace(const Command& plan);

  const RunContext& context_;
  Run run_;
  TemporaryDirectory captures_;
  WorkingCopy copy_;
  FailureImpact impact_;
};

}  // namespace referee::audit
