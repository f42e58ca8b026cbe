// The process's environment variables, its build identity, and the location of its installation.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace referee::inline core {

using Path = std::filesystem::path;

// Returns nullopt if the variable `name` is unset or empty.
std::optional<std::string> get_environment_variable(const char* name);
// Returns the first executable `name` in the absolute directories of `search_path`, which defaults to PATH.
std::optional<Path> find_program(std::string_view name, std::string_view search_path);
std::optional<Path> find_program(std::string_view name);

// Returns the directory that contains tools/, pipelines/ and policies/.
const Path& get_product_root();
// Returns the commit that the build recorded: 40 hex digits, optionally followed by `-dirty`, or `unknown`.
std::string get_source_commit();
// Returns "referee VERSION (COMMIT)".
std::string_view get_build_id();

}  // namespace referee::inline core
