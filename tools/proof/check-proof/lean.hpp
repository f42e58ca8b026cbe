// Finds an installed Lean toolchain and runs it in the sandbox.
#pragma once

#include "system/sandbox/sandbox.hpp"

namespace referee::proof {

class LeanToolchain {
 public:
  // Uses `pinned_toolchain` if elan has installed it, and otherwise the `lean` on PATH. Downloads nothing.
  // Throws `lean.missing` if there is neither.
  LeanToolchain(const std::optional<std::string>& pinned_toolchain, system::SandboxLimits limits);

  [[nodiscard]] const std::string& get_version() const { return version_; }
  void set_trusted_libraries(std::vector<system::Mount> libraries) { libraries_ = std::move(libraries); }

  // Runs `job` with the toolchain and the trusted libraries mounted. Exceeding a sandbox limit is not a
  // result about the proof, so it throws `lean.unfinished`, with `description` in the message.
  [[nodiscard]] system::SandboxResult run_job(system::SandboxJob job, std::string_view description) const;
  // Like run_job(), but runs policies/lean/Referee.lean with `task` on its stdin.
  [[nodiscard]] system::SandboxResult run_checker(system::SandboxJob job, Json task,
                                                  std::string_view description) const;
  // Returns the sandbox paths of the compiled modules of the toolchain and the trusted libraries.
  [[nodiscard]] std::vector<std::string> get_trusted_search_path() const;

 private:
  [[nodiscard]] Path get_compiled_checker() const;

  Path prefix_;
  std::string banner_;
  std::string version_;
  system::SandboxLimits limits_;
  std::vector<system::Mount> libraries_;
};

}  // namespace referee::proof
