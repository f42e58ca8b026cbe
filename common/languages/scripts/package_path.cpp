#include "languages/scripts/package_path.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/tree/tree.hpp"

namespace referee::languages {

std::string get_parent_directory(std::string_view path) {
  return std::string(path.substr(0, path.size() - get_base_name(path).size() - (path.contains("/") ? 1 : 0)));
}

std::string get_stem(std::string_view path) {
  return to_lower(get_base_name(path).substr(0, get_base_name(path).rfind('.')));
}

std::vector<std::string> list_ancestors(std::string directory) {
  std::vector<std::string> directories{std::move(directory)};
  while (!directories.back().empty()) directories.push_back(get_parent_directory(directories.back()));
  return directories;
}

std::size_t count_common_directories(std::string_view path, std::string_view other_path) {
  return static_cast<std::size_t>(std::count(path.begin(), std::ranges::mismatch(path, other_path).in1, '/'));
}

std::string make_relative_path(std::string_view directory, std::string_view path) {
  return (Path("/") / path).lexically_relative(Path("/") / directory).native();
}

std::optional<std::string> resolve_package_path(std::string_view directory, std::string_view path) {
  std::string joined = (Path(directory) / path / "").lexically_normal().native();
  if (joined.empty() || joined == "." || joined == "./") return "";
  if (joined.ends_with('/')) joined.pop_back();
  return RelativePath::parse(joined) ? std::optional(joined) : std::nullopt;
}

}  // namespace referee::languages
