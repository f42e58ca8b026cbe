// The environment of an audit with --install-dependencies: the cache's layers, and a private one for the
// libraries whose source is in the package.
#pragma once

#include "audit/dependencies/mount.hpp"
#include "audit/schema/library_version.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {

class InstalledEnvironment {
 public:
  // Builds the private layer, and adds every layer to `job`, which must not outlive this.
  InstalledEnvironment(provenance::Stage& stage, const Tree& source, system::SandboxJob& job);

  // Returns nullopt if the library was never requested, or was installed.
  [[nodiscard]] std::optional<std::string> find_failure_reason(const Library& library) const;
  [[nodiscard]] bool was_requested(const Library& library) const;
  // Returns true if the package declares `library`, or the metadata of an installed library names it as a
  // dependency, optional or not.
  [[nodiscard]] bool is_in_metadata(const Library& library) const;

 private:
  void build_private_layer(provenance::Stage& stage, const Tree& source, system::SandboxJob& job);

  Dependencies dependencies_;
  EnvironmentLock lock_;
  BuiltEnvironment built_;
  std::vector<Layer> layers_;
  std::optional<TemporaryDirectory> private_directory_;
};

}  // namespace referee::audit
