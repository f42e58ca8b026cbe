// Resolves the file names and module names in code to scripts of the package.
#pragma once

#include "languages/scripts/script.hpp"

namespace referee::languages {

class ScriptIndex {
 public:
  // `scripts` must outlive the index.
  explicit ScriptIndex(std::span<const Script> scripts);

  // Returns the script at `name`, relative to `directory`, or null.
  [[nodiscard]] const Script* find_exact(std::string_view directory, std::string_view name) const;
  // Like find_exact, but falls back on the script with that base name, in any letter case, whose path has the
  // longest suffix in common with `name`, and then on the one nearest to `directory`.
  [[nodiscard]] const Script* find_nearest(const std::string& directory, std::string_view name) const;
  // Returns the scripts that match the shell `pattern`, relative to `directory`, sorted by path.
  [[nodiscard]] ScriptList match_glob(std::string_view directory, std::string_view pattern) const;

 private:
  std::map<std::string, const Script*, std::less<>> by_path_;
  std::multimap<std::string, const Script*> by_lower_name_;
};

// Returns the number of trailing components that the two paths have in common.
std::size_t count_common_suffix(std::string_view path, std::string_view other_path);

}  // namespace referee::languages
