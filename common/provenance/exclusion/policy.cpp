#include "provenance/exclusion/policy.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::provenance {
namespace {

using Globs = std::vector<std::string>;

// A file is excluded if it meets every condition that the rule has.
struct ExclusionRule {
  std::string kind;
  std::optional<Globs> names;
  std::optional<Globs> except;
  std::optional<std::string> content;  // a regular expression
  std::optional<bool> unless_loaded;
  REFEREE_RECORD(JsonField("kind", kind), JsonField("names", names), JsonField("except", except),
                 JsonField("content", content), JsonField("unless_loaded", unless_loaded))

  std::optional<Regex> content_pattern;
};

struct AdmissionPolicy {
  std::uint64_t max_scanned_bytes = 0;  // only this prefix of a file is matched against `content`
  std::vector<ExclusionRule> rules;
  Globs scripts;                   // the files that are searched for `loads`
  std::vector<std::string> loads;  // regular expressions that match the path expression of a load
  REFEREE_RECORD(JsonField("max_scanned_bytes", max_scanned_bytes), JsonField("rules", rules),
                 JsonField("scripts", scripts), JsonField("loads", loads))
};

const AdmissionPolicy& get_admission_policy() {
  static const AdmissionPolicy policy = [] {
    const Path file = get_product_root() / "policies/admission.json";
    auto parsed = parse_record<AdmissionPolicy>(read_file(file, kMaxDocumentBytes), file.native());
    for (auto& rule : parsed.rules) {
      if (rule.content) rule.content_pattern = Regex::compile_jit(*rule.content);
    }
    return parsed;
  }();
  return policy;
}

// A glob of N components matches the last N components of `path`, ignoring case.
bool matches_any_glob(const Globs& globs, const std::string& path) {
  const std::size_t name_start = path.rfind('/') + 1;
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    std::size_t start = name_start;
    for (auto slash_count = std::ranges::count(glob, '/'); slash_count > 0 && start > 1; --slash_count)
      start = path.rfind('/', start - 2) + 1;
    return fnmatch(glob.c_str(), &path[start], FNM_CASEFOLD | FNM_PATHNAME) == 0;
  });
}

bool matches_name(const ExclusionRule& rule, const std::string& path) {
  return (!rule.names || matches_any_glob(*rule.names, path)) &&
         (!rule.except || !matches_any_glob(*rule.except, path));
}

const ExclusionRule* find_name_rule(const std::string& path, bool unless_loaded) {
  for (const auto& rule : get_admission_policy().rules) {
    if (!rule.content && rule.unless_loaded.value_or(false) == unless_loaded && matches_name(rule, path))
      return &rule;
  }
  return nullptr;
}

const ExclusionRule* find_content_rule(const std::string& path, std::string_view content) {
  for (const auto& rule : get_admission_policy().rules) {
    if (rule.content_pattern && matches_name(rule, path) && rule.content_pattern->search(content))
      return &rule;
  }
  return nullptr;
}

std::string read_scanned_prefix(const Directory& source, const FileRecord& file) {
  const Fd descriptor = source.open_file(file.path);
  std::string prefix(std::min(file.bytes, get_admission_policy().max_scanned_bytes), '\0');
  const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor.get(), prefix.data(), prefix.size()));
  if (count < 0) throw make_os_error("read", file.path.str());
  prefix.resize(static_cast<std::size_t>(count));
  return prefix;
}

// Returns the `candidates` that `expression`, a path expression in the file `script`, can refer to: those in
// a directory that it names, else the nearest one at or above the script, which is its working directory.
std::vector<std::string> resolve_load(std::string_view expression, const std::string& script,
                                      std::span<const std::string> candidates) {
  static const Regex directory_name(R"([\w .-]*\w[\w .-]*(?=/|\\?["'] *,))");
  const auto directories = directory_name.find_all(expression);
  std::vector<std::string> resolved;
  for (const auto& candidate : candidates) {
    const Path directory = Path(candidate).parent_path();
    if (!directories.empty()) {
      if (directory.filename() == directories.back()[0]) resolved.push_back(candidate);
    } else if ((directory.empty() || script.starts_with(directory.native() + "/")) &&
               (resolved.empty() || candidate.size() > resolved.front().size())) {
      resolved = {candidate};
    }
  }
  // After setwd(), or through the author's absolute path, the directory is unknown.
  const bool is_absolute = Regex(R"(^\\?["'](?:[/~]|[A-Za-z]:))").search(expression).has_value();
  if (resolved.empty() && candidates.size() == 1 && (directories.empty() || is_absolute))
    return {candidates.front()};
  return resolved;
}

std::set<std::string> find_loaded_files(const Directory& source, std::span<const FileRecord> scripts,
                                        std::span<const std::string> candidates,
                                        std::string_view external_claims) {
  const AdmissionPolicy& policy = get_admission_policy();
  std::vector<Regex> patterns;
  patterns.reserve(policy.loads.size());
  for (const auto& pattern : policy.loads) patterns.push_back(Regex::compile_jit(pattern));
  std::set<std::string> loaded;
  const auto search_script = [&](const std::string& script, std::string_view text) {
    for (const Regex& pattern : patterns) {
      for (const RegexMatch& match : pattern.find_all(text))
        loaded.insert_range(resolve_load(match[0], script, candidates));
    }
  };
  search_script("", external_claims);
  for (const auto& file : scripts) search_script(file.path.str(), read_scanned_prefix(source, file));
  return loaded;
}

// Applies the rules that depend on the content of files.
std::map<std::string, const ExclusionRule*> find_content_exclusions(const Directory& source,
                                                                    const Inventory& inventory,
                                                                    std::string_view external_claims) {
  std::vector<const ExclusionRule*> rules(inventory.files.size());
  parallel_for(rules.size(), [&](std::size_t index) {
    const FileRecord& file = inventory.files[index];
    rules[index] = find_content_rule(file.path.str(), read_scanned_prefix(source, file));
  });
  std::map<std::string, const ExclusionRule*> exclusions;
  std::vector<std::string> loadable_paths;
  std::vector<FileRecord> scripts;
  for (std::size_t index = 0; index < rules.size(); ++index) {
    const std::string& path = inventory.files[index].path.str();
    if (rules[index] != nullptr) {
      exclusions[path] = rules[index];
    } else if (find_name_rule(path, true) != nullptr) {
      loadable_paths.push_back(path);
    } else if (matches_any_glob(get_admission_policy().scripts, path)) {
      scripts.push_back(inventory.files[index]);
    }
  }
  if (loadable_paths.empty()) return exclusions;
  const auto loaded = find_loaded_files(source, scripts, loadable_paths, external_claims);
  for (const auto& path : loadable_paths) {
    if (!loaded.contains(path)) exclusions.emplace(path, find_name_rule(path, true));
  }
  return exclusions;
}

}  // namespace

Inventory list_admitted_files(const Directory& source, const TreeLimits& limits,
                              const ExclusionFilter& exclude, std::string_view external_claims) {
  std::map<std::string, const ExclusionRule*> exclusions;
  const auto find_reason = [&](const DirectoryEntry& entry) -> std::optional<std::string> {
    if (auto reason = exclude ? exclude(entry) : std::nullopt) return reason;
    const ExclusionRule* rule =
        exclusions.contains(entry.path) ? exclusions.at(entry.path) : find_name_rule(entry.path, false);
    return rule != nullptr ? std::optional(format_exclusion_reason(rule->kind)) : std::nullopt;
  };
  Inventory inventory = list_files(source, limits, find_reason);
  exclusions = find_content_exclusions(source, inventory, external_claims);
  // A second listing also records the directories that these exclusions leave empty.
  return exclusions.empty() ? std::move(inventory) : list_files(source, limits, find_reason);
}

void require_admissible(const std::string& path, std::string_view content) {
  const ExclusionRule* rule = find_name_rule(path, false);
  if (rule == nullptr) rule = find_content_rule(path, content);
  if (rule == nullptr) return;
  throw make_input_error(
      "source.private_file",
      fmt::format("cannot copy {}: {}", get_base_name(path), format_exclusion_reason(rule->kind)),
      "remove the credential from it, or name another file");
}

void require_publishable(const Directory& source) {
  const Inventory inventory = list_admitted_files(source, {});
  std::vector<std::string> paths;
  for (const SkippedEntry& entry : inventory.skipped) {
    if (is_excluded_by_policy(entry)) paths.push_back(entry.path);
  }
  if (paths.empty()) return;
  throw make_input_error(
      "source.private_file",
      "the stored source has credential or history files, which registration would publish: " +
          format_truncated_list(paths),
      "withdraw the submission and run `referee submit` again, which excludes them");
}

}  // namespace referee::provenance
