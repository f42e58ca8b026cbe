#include "languages/scripts/script_index.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::languages {

std::size_t count_common_suffix(std::string_view path, std::string_view other_path) {
  const auto left = split(path, '/');
  const auto right = split(other_path, '/');
  return static_cast<std::size_t>(
      std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first - left.rbegin());
}

ScriptIndex::ScriptIndex(std::span<const Script> scripts) {
  for (const Script& script : scripts) {
    by_path_.emplace(script.path, &script);
    by_lower_name_.emplace(to_lower(get_base_name(script.path)), &script);
  }
}

const Script* ScriptIndex::find_exact(std::string_view directory, std::string_view name) const {
  const auto found = by_path_.find(resolve_package_path(directory, name).value_or(""));
  return found == by_path_.end() ? nullptr : found->second;
}

const Script* ScriptIndex::find_nearest(const std::string& directory, std::string_view name) const {
  const std::string lower_name = to_lower(replace_all(name, "\\", "/"));
  auto [entry, end] = by_lower_name_.equal_range(std::string(get_base_name(lower_name)));
  if (entry == end) return nullptr;
  if (const Script* exact = find_exact(directory, name)) return exact;
  const Script* best = nullptr;
  std::pair<std::size_t, std::size_t> best_score;
  for (; entry != end; ++entry) {
    const std::string& path = entry->second->path;
    const std::pair score(count_common_suffix(lower_name, to_lower(path)),
                          count_common_directories(directory + "/", path));
    if (score > best_score) {
      best = entry->second;
      best_score = score;
    }
  }
  return best;
}

ScriptList ScriptIndex::match_glob(std::string_view directory, std::string_view pattern) const {
  const std::string full_pattern = resolve_package_path(directory, pattern).value_or("");
  const std::string prefix = full_pattern.substr(0, full_pattern.find_first_of("*?["));
  ScriptList matches;
  for (auto entry = by_path_.lower_bound(prefix); entry != by_path_.end() && entry->first.starts_with(prefix);
       ++entry) {
    if (fnmatch(full_pattern.c_str(), entry->first.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0)
      matches.push_back(entry->second);
  }
  return matches;
}

}  // namespace referee::languages
