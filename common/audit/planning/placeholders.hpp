// Finds code that sets the working directory to a placeholder, which the reader is expected to replace.
#pragma once

#include "languages/scripts/script.hpp"

namespace referee::audit {

struct DirectoryPlaceholder {
  std::string code;    // verbatim from the script
  std::string prefix;  // `prefix` and `suffix` enclose the string literal in the replacement
  std::string suffix;
  bool has_trailing_slash = false;

  // Returns the replacement of `code` that names `directory`, which is relative to the root of the package.
  [[nodiscard]] std::string format_replacement(std::string_view directory) const;
};

// Finds `setwd` or `os.chdir` with no directory, an empty one or one that `source` lacks, and any string such
// as "path/to/replication".
std::vector<DirectoryPlaceholder> find_directory_placeholders(const languages::Script& script,
                                                              const Inventory& source);
// Returns `code` as the file of `script` stores it, which in a notebook is as part of a JSON string.
std::string encode_for_file(const languages::Script& script, const std::string& code);

}  // namespace referee::audit
