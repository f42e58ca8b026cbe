// Locates the files of a Lean project in a source tree, and reads its comparator configuration.
#pragma once

#include "core/tree/tree.hpp"
#include "proof/project/proof_report.hpp"

namespace referee::proof {

struct LeanProject {
  const Tree& source;
  std::string directory;  // relative to `source`; empty, or ending in a slash

  // Returns the file `name` in `directory`, or null.
  [[nodiscard]] const FileRecord* find_file(std::string_view name) const;
  // Like find_file(), but falls back to the root of `source`.
  [[nodiscard]] const FileRecord* find_file_or_root_file(std::string_view name) const;
};

// Sets `comparator`, `challenge`, `solution`, `lakefile` and `lean_toolchain` of `report`. Throws
// `proof.bad_configuration` if the file `configuration` is invalid or names a module that has no file.
void read_layout(const LeanProject& project, const RelativePath& configuration, ProofReport& report);

// Returns the path of `module` below its source root, without an extension: `A.B` gives "A/B".
std::string to_module_path(std::string_view module);

}  // namespace referee::proof
