// The files of a package, as the package checks read them.
#pragma once

#include <functional>

#include "core/tree/inventory.hpp"

namespace referee::audit {

struct PackageFiles {
  const Inventory& inventory;
  std::function<std::string(const FileRecord&)> read_file;
  std::string project;  // the directory of the result, with a final slash; empty for the root

  // Returns the contents of `file`, or "" if it is larger than kMaxDocumentBytes.
  [[nodiscard]] std::string read_text(const FileRecord& file) const;
  // Returns the files under `project` and in the root directory, without hidden, vendored and cached ones.
  [[nodiscard]] std::vector<const FileRecord*> list_authored_files() const;
  // Returns true if `file` is directly in the root directory or in `project`.
  [[nodiscard]] bool is_top_level(const FileRecord& file) const;
};

// Returns true for a script or a notebook in any common language, including those that referee cannot run.
bool is_code_file(std::string_view path);

}  // namespace referee::audit
