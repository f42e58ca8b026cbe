// Reads a package's scripts, and lexes each into code, comments and string literals.
#pragma once

#include <set>

#include "core/tree/tree.hpp"
#include "languages/scripts/package_path.hpp"
#include "languages/scripts/policy.hpp"

namespace referee::languages {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

struct StringLiteral {
  std::string source_text;  // with its quotes
  std::string value;
};

struct Script {
  Script(std::string file, std::string_view text, const Runner& script_runner);

  // Returns true if the code contains the file name of `other`, or imports it as a module.
  [[nodiscard]] bool has_reference_to(const Script& other) const;

  std::string path;
  const Runner* runner;
  std::string code;      // without comments
  std::string skeleton;  // `code` with each string literal replaced by the byte 0x01
  std::vector<StringLiteral> strings;
  std::set<std::string, std::less<>>
      words;  // the words of `code` and the base name of each string, in lower case
};

using ScriptList = std::vector<const Script*>;

// Returns the runner that `text` requires (by its shebang, or as a Python-only .qmd), else that of `path`, or
// null.
const Runner* select_runner(const RunPolicy& policy, std::string_view path, std::string_view text);
// Returns the scripts of `source`, except hidden, vendored and browser scripts and those over the size
// limits.
std::vector<Script> read_scripts(const RunPolicy& policy, const Tree& source);

}  // namespace referee::languages
