// A package in memory, with a run of it, for the tests of the package checks.
#pragma once

#include "../support.hpp"

#include "audit/documentation/readme_text.hpp"
#include "audit/inspection/code_index.hpp"
#include "audit/schema/run_figures.hpp"
#include "core/hash/sha256.hpp"

namespace referee::audit {

class PackageScenario {
 public:
  // The run is complete, and its plan is `Rscript fit.R`.
  explicit PackageScenario(FileMap contents) : contents_(std::move(contents)) {
    for (const auto& [path, bytes] : contents_) {
      inventory.files.push_back({RelativePath(path), bytes.size(), compute_sha256(bytes)});
      if (const languages::Runner* runner = policy_.find_runner_for_script(path))
        scripts_.emplace_back(path, bytes, *runner);
    }
    std::ranges::sort(inventory.files, is_path_less, [](const FileRecord& file) { return file.path.str(); });
  }

  [[nodiscard]] PackageFiles get_files() const {
    return {inventory, [this](const FileRecord& file) { return contents_.at(file.path.str()); }};
  }
  [[nodiscard]] ReadmeText read_readme() const {
    return collect_readme_text(get_files(),
                               [this](const FileRecord& file) -> std::expected<std::string, std::string> {
                                 const std::string& bytes = contents_.at(file.path.str());
                                 if (bytes.starts_with("%PDF")) return std::unexpected("it is damaged");
                                 return bytes;
                               });
  }
  [[nodiscard]] CodeIndex index_code() const { return {policy_, scripts_, run.plan}; }
  void add_written_file(const std::string& path, std::string_view reason = kBinaryFileReason) {
    run.written_files.push_back({RelativePath(path), 1, compute_sha256("written"), std::string(reason)});
  }

  Inventory inventory;
  Run run{.plan = Command{.command = {"Rscript", "fit.R"}},
          .termination_reason = system::TerminationReason::exited,
          .exit_code = 0};

 private:
  FileMap contents_;
  languages::RunPolicy policy_ = languages::RunPolicy::load_default();
  std::vector<languages::Script> scripts_;
};

}  // namespace referee::audit
