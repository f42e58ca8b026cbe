#include "aliases.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "audit/planning/paths.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

bool has_drive(std::string_view path) { return path.size() > 1 && path[1] == ':'; }

std::string to_rooted_path(const std::string& path) {
  if (has_drive(path)) return fmt::format("/drives/{}{}", path[0], path.substr(2));
  return path.starts_with('~') ? "/home" + path.substr(1) : path;
}

std::string to_sandbox_path(const std::string& target) {
  return fmt::format("{}/{}", kSandboxWorkDirectory, target);
}

// Creates `base`/`name` in `copy`: a link to `target`, or without one a directory. Retains an existing entry,
// and follows no link.
void create_link_or_directory(const Directory& copy, const std::string& base, const std::string& name,
                              const std::optional<std::string>& target) {
  const auto path = name.contains("\\") ? std::optional(base.empty() ? name : base + "/" + name)
                                        : languages::resolve_package_path(base, name);
  if (!path || path->empty() || (target && to_sandbox_path(*path) == *target)) return;
  try {
    if (const std::string directory = target ? languages::get_parent_directory(*path) : *path;
        !directory.empty())
      copy.create_directories(directory);
  } catch (const Error&) {
    return;
  }
  if (target && symlinkat(target->c_str(), copy.get_descriptor().get(), path->c_str()) != 0 &&
      errno != EEXIST && errno != ENAMETOOLONG)
    throw make_os_error("link", *path);
}

}  // namespace

void add_aliases(std::span<const Alias> aliases, const std::string& cwd, const Directory& copy,
                 system::SandboxJob& job, std::span<const std::string> step_directories) {
  std::vector sorted_aliases(aliases.begin(), aliases.end());
  std::ranges::stable_sort(sorted_aliases, {}, [](const Alias& alias) { return alias.path.size(); });
  std::set<std::string> base_directories{cwd};
  std::set<std::string> drives;
  std::map<std::string, std::string> targets;
  const auto is_rooted = [](const Alias& alias) {
    return is_absolute_path(alias.path) && !alias.path.contains("\\");
  };
  for (const Alias& alias : sorted_aliases) {
    if (!is_rooted(alias)) continue;
    const std::string path = to_rooted_path(alias.path);
    const auto target = alias.target ? std::optional(to_sandbox_path(*alias.target)) : std::nullopt;
    const auto ancestor = std::ranges::find_if(
        targets, [&](const auto& entry) { return (path + "/").starts_with(entry.first + "/"); });
    if (ancestor != targets.end()) {
      create_link_or_directory(copy, ancestor->second, "./" + path.substr(ancestor->first.size()), target);
    } else if (target) {
      job.links[path] = *target;
      targets[path] = *alias.target;
    }
    if (alias.target && get_lowercase_extension(*alias.target).empty())
      base_directories.insert(*alias.target);
    if (has_drive(alias.path)) drives.insert(alias.path.substr(0, 2));
  }
  // To Linux, a path with a drive is relative, so each directory in which a step starts needs the drive's
  // link.
  for (const auto& directory : step_directories) {
    for (const auto& drive : drives) create_link_or_directory(copy, directory, drive, to_rooted_path(drive));
  }
  for (const auto& base : base_directories) {
    for (const auto& drive : drives) create_link_or_directory(copy, base, drive, to_rooted_path(drive));
    for (const Alias& alias : sorted_aliases) {
      if (!is_rooted(alias))
        create_link_or_directory(copy, base, alias.path,
                                 alias.target ? std::optional(to_sandbox_path(*alias.target)) : std::nullopt);
    }
  }
}

}  // namespace referee::audit
