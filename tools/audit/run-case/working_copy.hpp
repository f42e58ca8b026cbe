// The temporary copy of a package in which its code runs, and the files that the run reads and writes there.
#pragma once

#include "echoes.hpp"
#include "failure_analysis.hpp"
#include "file_watch.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {

class WorkingCopy {
 public:
  // `changed` holds files that replace the package's. The run's trace events appear in
  // `trace_directory`.
  WorkingCopy(const provenance::Stage& stage, const Tree& source, FileMap changed,
              const Path& trace_directory);

  [[nodiscard]] const Path& get_path() const { return directory_.get_path(); }
  void process_file_events() { watch_.process_events(); }
  std::optional<std::set<TracedAccess>> list_accesses() { return watch_.list_accesses(); }
  [[nodiscard]] Inventory list_written_files() const;  // without sizes or digests
  // Returns the files that the run wrote. Publishes those that can be searched for numbers, and the byte
  // ranges of files and streams that are copied from the package or depend on a failure.
  std::vector<WrittenFile> publish_outputs(provenance::Stage& stage, RunFiles files,
                                           const system::SandboxResult& result, const FailureImpact& impact,
                                           const system::SandboxJob& job);
  // Sets `run.read_files`. It includes those of `run.written_files` that were read back.
  void record_reads(Run& run);

 private:
  static TemporaryDirectory make_backdated_copy(const provenance::Stage& stage, const Tree& source,
                                                const FileMap& changed);
  [[nodiscard]] SourceLineSet collect_read_lines() const;

  const Tree& source_;
  FileMap changed_;
  TemporaryDirectory directory_;
  FileWatch watch_;
};

}  // namespace referee::audit
