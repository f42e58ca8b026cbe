#include "audit/planning/paths.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "languages/scripts/file_names.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxCandidateDirectoryCount = 50;
constexpr std::size_t kExplicitPathScore = 10;

std::string make_comparison_key(std::string_view path) {
  return to_lower(languages::compose_file_name(path));
}

bool has_path(const Inventory& source, const std::string& path) {
  return path.empty() || source.find(path) != nullptr || source.has_directory(path);
}

// Strips the trailing components that `path` and `target` share, so that the alias covers sibling files too.
Alias make_outermost_alias(std::string path, std::string target) {
  while (!target.empty() && get_base_name(path) == get_base_name(target)) {
    const std::string parent = languages::get_parent_directory(path);
    if (!parent.contains("/") || std::ranges::contains(std::array{"/home", "/tmp"}, parent)) break;
    path = parent;
    target = languages::get_parent_directory(target);
  }
  return {path, target};
}

}  // namespace

bool is_absolute_path(std::string_view path) {
  static const auto start = Regex::compile_jit(R"(^(?:~|[A-Za-z]:)?[/\\]+[\p{L}\d_.])");
  return start.match(path) && !path.starts_with('\\');
}

bool is_path_like(std::string_view text) {
  static const auto path_characters =
      Regex::compile_jit(R"(^(?:~|[A-Za-z]:)?[\p{L}\p{M}\d_.,()&@'+ /\\-]{1,400}$)");
  // Short words after backslashes are more likely escapes or TeX.
  static const Regex windows_path(
      R"(^(?:[A-Za-z]:|\.\.?)\\|\w\\[\w -]+\.[A-Za-z]\w{0,5}$|^\\[\w -]{3,}(?:\\$|\.[A-Za-z]\w{0,5}$)|^\w{3,}\\$)");
  return path_characters.match(text) && (!text.contains("\\") || windows_path.match(text));
}

std::string to_forward_slashes(std::string_view path) {
  return replace_all(replace_all(path, "\\", "/"), "//", "/");
}

PathFinder::PathFinder(const languages::RunPolicy& policy, const Inventory& source,
                       std::span<const languages::Script> scripts, languages::ScriptGraph& graph,
                       std::string cwd)
    : policy_(policy), source_(source), scripts_(scripts), graph_(graph), cwd_(std::move(cwd)) {
  if (scripts.empty()) return;
  for (const auto& file : source.files)
    files_by_name_.emplace(make_comparison_key(get_base_name(file.path.str())), &file);
}

bool PathFinder::exists(const std::string& path) const { return has_path(source_, path); }

std::vector<std::string> PathFinder::find_matching_files(std::string_view path) const {
  const std::string key = make_comparison_key(to_forward_slashes(path));
  if (const auto cached = files_by_path_.find(key); cached != files_by_path_.end()) return cached->second;
  std::vector<std::string> best;
  std::set<std::string> digests;
  std::size_t best_score = 0;
  for (auto [entry, end] = files_by_name_.equal_range(std::string(get_base_name(key))); entry != end;
       ++entry) {
    const std::string& candidate = entry->second->path.str();
    const std::size_t suffix_length = languages::count_common_suffix(key, make_comparison_key(candidate));
    // Among equal suffix lengths, prefer a candidate whose entire path is a suffix of `path`.
    const std::size_t score = (2 * suffix_length) + (suffix_length == split(candidate, '/').size() ? 1 : 0);
    if (score > best_score) {
      best.clear();
      digests.clear();
      best_score = score;
    }
    if (score == best_score && digests.insert(entry->second->sha256.str()).second) best.push_back(candidate);
  }
  return files_by_path_[key] = best;
}

std::size_t score_resolved_paths(const Inventory& source, const languages::Script& script,
                                 const std::string& directory) {
  std::size_t score = 0;
  std::set<std::string_view> visited;
  for (const languages::StringLiteral& literal : script.strings) {
    if (!visited.insert(literal.value).second || !is_path_like(literal.value)) continue;
    const std::string path = to_forward_slashes(literal.value);
    const auto resolved =
        languages::resolve_package_path(directory, path.substr(path.starts_with('/') ? 1 : 0));
    if (resolved && path.find_first_not_of("./ ") != std::string::npos && has_path(source, *resolved))
      score += path.find_first_of("./") == std::string::npos ? 1 : kExplicitPathScore;
  }
  return score;
}

std::string PathFinder::infer_directory(const languages::Script& script, std::string_view path,
                                        const std::string& start_directory) {
  const std::string name = to_lower(get_base_name(path));
  // A directory on Python's search path shows in no relative path, but in what the script imports.
  if (script.skeleton.contains("sys.path") && !name.empty()) {
    for (const languages::Script& module : scripts_) {
      std::string directory = languages::get_parent_directory(module.path);
      if (get_lowercase_extension(module.path) == ".py" && to_lower(get_base_name(directory)) == name &&
          script.has_reference_to(module))
        return directory;
    }
  }
  std::vector<std::string> candidates;
  const auto add_with_ancestors = [&](std::string directory) {
    for (; !std::ranges::contains(candidates, directory);
         directory = languages::get_parent_directory(directory))
      candidates.push_back(directory);
  };
  add_with_ancestors(start_directory);
  add_with_ancestors(languages::get_parent_directory(script.path));
  for (const auto& literal : script.strings) {
    for (const auto& file : find_matching_files(literal.value)) {
      if (candidates.size() < kMaxCandidateDirectoryCount)
        add_with_ancestors(languages::get_parent_directory(file));
    }
  }
  const languages::ScriptList reachable = graph_.find_reachable({&script});
  return std::ranges::max(candidates, {}, [&](const std::string& directory) {
    std::size_t score = 0;
    for (const languages::Script* reached : reachable)
      score += score_resolved_paths(source_, *reached, directory);
    return std::pair(score, !name.empty() && to_lower(get_base_name(directory)) == name);
  });
}

std::vector<Alias> PathFinder::make_absolute_aliases(const languages::Script& script, const std::string& path,
                                                     std::span<const Alias> existing) {
  std::vector<Alias> aliases;
  std::string normalized = to_forward_slashes(path);
  while (normalized.ends_with('/')) normalized.pop_back();
  const auto files = find_matching_files(normalized);
  // A string that starts with a slash but not with one of these directories is seldom a path.
  static const Regex user_directory(
      R"(^(?:~|[A-Za-z]:|/(?:Users|home|Volumes|mnt|media|content|scratch|data|kaggle|projects?|gpfs|nfs|afs|root|srv|opt))/)");
  if (files.size() > 1 || (files.empty() && !user_directory.match(normalized))) return aliases;
  const std::string extension = get_lowercase_extension(normalized);
  const bool is_file =
      !files.empty() || (extension.size() > 1 && extension.size() <= 6 && !extension.contains(" "));
  const std::string parent_directory = is_file ? languages::get_parent_directory(normalized) : normalized;
  const auto ancestor_alias = std::ranges::find_if(existing, [&](const Alias& alias) {
    return alias.target && (parent_directory + "/").starts_with(alias.path + "/");
  });
  const auto aliased_directory =
      ancestor_alias == existing.end()
          ? std::nullopt
          : languages::resolve_package_path(ancestor_alias->target.value_or(""),
                                            "./" + parent_directory.substr(ancestor_alias->path.size()));
  std::string target;
  if (!files.empty()) {
    aliases.push_back(make_outermost_alias(normalized, target = files[0]));
  } else {
    target = aliased_directory ? *aliased_directory : infer_directory(script, parent_directory, cwd_);
    if (!aliased_directory) aliases.push_back(make_outermost_alias(parent_directory, target));
    // The code may change to this directory, and Linux resolves a path with a drive against the working
    // directory.
    if (aliased_directory && !is_file && exists(target)) aliases.push_back({parent_directory, target});
    if (!exists(target)) aliases.push_back({parent_directory});
    if (is_file) target = languages::resolve_package_path(target, get_base_name(normalized)).value_or(target);
  }
  // To Linux, a path with backslashes is one name.
  if (path.contains("\\") && !path.contains("/")) aliases.push_back({path, target});
  return aliases;
}

std::vector<Alias> PathFinder::make_relative_aliases(const std::string& directory,
                                                     const std::string& path) const {
  std::vector<Alias> aliases;
  const std::string normalized = to_forward_slashes(path);
  const auto resolved = languages::resolve_package_path(directory, normalized);
  if (get_lowercase_extension(normalized).size() < 2 || (resolved && exists(*resolved) && normalized == path))
    return aliases;
  const auto files = find_matching_files(normalized);
  const bool is_input = std::ranges::contains(policy_.data_extensions, get_lowercase_extension(normalized)) ||
                        policy_.find_runner_for_script(normalized) != nullptr;
  if (files.size() == 1 && (is_input || normalized != path)) {
    aliases.push_back({path, files[0], true});
  } else if (resolved && normalized != path) {
    aliases.push_back({path, resolved, true});
  }
  if (const std::string parent_directory = languages::get_parent_directory(normalized);
      resolved && (files.empty() || !is_input) && !exists(languages::get_parent_directory(*resolved)))
    aliases.push_back({parent_directory, std::nullopt, true});
  return aliases;
}

}  // namespace referee::audit
