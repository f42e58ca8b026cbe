// Lexical operations on paths that are relative to the root of a package. The root itself is "".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace referee::languages {

// Returns "a/b" for "a/b/c.R", and "" for "c.R".
std::string get_parent_directory(std::string_view path);
// Returns the base name of `path` in lower case, without its extension.
std::string get_stem(std::string_view path);
// Returns `directory` and each of its parents, ending with "".
std::vector<std::string> list_ancestors(std::string directory);
// Returns the number of leading directories that the two file paths have in common.
std::size_t count_common_directories(std::string_view path, std::string_view other_path);
// Returns `path` relative to `directory`.
std::string make_relative_path(std::string_view directory, std::string_view path);
// Returns the normalized join of `directory` and `path`, or nullopt if it is outside the package.
std::optional<std::string> resolve_package_path(std::string_view directory, std::string_view path);

}  // namespace referee::languages
