#include "package_root.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::audit {
namespace {

bool is_file_manager_metadata(std::string_view name) {
  return std::ranges::contains(
      std::array{".ds_store", "thumbs.db", "desktop.ini", ".directory", ".localized"}, to_lower(name));
}

std::optional<std::string> find_only_subdirectory(const Path& directory) {
  std::optional<std::string> only_name;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    std::string name = entry.path().filename();
    if (is_file_manager_metadata(name)) continue;
    if (only_name || !entry.is_directory()) return std::nullopt;
    only_name = std::move(name);
  }
  return only_name;
}

// Returns the text of every option and supplied file that may contain a path relative to the package.
std::string collect_requested_paths(const AuditRequest& request) {
  std::string text = request.project_path ? request.project_path->str() + "/\n" : "";
  if (request.run) text += request.run->to_shell_command() + "\n";
  if (request.run && request.run->cwd) text += request.run->cwd->str() + "/\n";
  for (const auto& file : {request.claims, request.bundle}) {
    if (file) text += read_file(*file, kMaxDocumentBytes) + "\n";
  }
  return text;
}

// Returns true if a path in `text` starts with the directory `name`.
bool has_path_through(std::string_view text, const std::string& name) {
  for (auto index = text.find(name + "/"); index != std::string_view::npos;
       index = text.find(name + "/", index + 1)) {
    const std::string_view before = text.substr(0, index);
    if (before.empty() || before.ends_with("./") || before.find_last_of(" \t\n\"'[,=") == index - 1)
      return true;
  }
  return false;
}

}  // namespace

std::string find_wrapper_prefix(const Path& extracted, std::span<const SkippedEntry> skipped,
                                const AuditRequest& request) {
  const std::string requested_paths = collect_requested_paths(request);
  std::string prefix;
  while (const auto name = find_only_subdirectory(extracted / prefix)) {
    const std::string inner_prefix = prefix + *name + "/";
    if (!std::ranges::all_of(skipped,
                             [&](const SkippedEntry& entry) { return entry.path.starts_with(inner_prefix); }))
      break;
    // In `study/study/`, a path that starts with `study/` resolves below the inner directory too.
    if (!prefix.empty() && has_path_through(requested_paths, *name) &&
        !exists(extracted / inner_prefix / *name))
      break;
    prefix = inner_prefix;
  }
  return prefix;
}

}  // namespace referee::audit
