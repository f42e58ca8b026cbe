// Running the verifier's own preflight on a commit, in the sandbox, with no network and no credential.
#pragma once

#include "registry/state/registry.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::registry {

class Preflight {
 public:
  // Throws `preflight.not_set_up` unless the verifier's checkout and its interpreters exist.
  explicit Preflight(const Registry& registry);

  [[nodiscard]] const CommitId& get_verifier_commit() const { return verifier_commit_; }

  // Returns the verifier's report. `objects` contains `commit`, which the verifier is told to fetch from
  // `repository`.
  [[nodiscard]] JsonDocument<VerifierOutcome> run_verifier(const Submission& submission,
                                                           const system::GitRepository& objects,
                                                           const std::string& repository,
                                                           const CommitId& commit) const;

 private:
  void find_interpreters();
  void mount_directory(const Path& directory);
  void mirror_dependencies(const Path& mirrors, const Submission& submission,
                           const system::GitRepository& objects, const CommitId& commit) const;

  const Registry& registry_;
  Path checkout_;
  CommitId verifier_commit_;
  Path python_;
  Path bundle_;
  system::SandboxJob job_;
};

bool has_passed_preflight(const VerifierOutcome& report);

}  // namespace referee::registry
