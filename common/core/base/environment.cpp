#include "core/base/environment.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "core/base/text.hpp"

namespace referee::inline core {

std::optional<std::string> get_environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

std::optional<Path> find_program(std::string_view name, std::string_view search_path) {
  for (const auto directory : split(search_path, ':')) {
    Path candidate = Path(directory) / name;
    // A relative entry would find programs in the current directory, which may be an untrusted package.
    if (candidate.is_absolute() && access(candidate.c_str(), X_OK) == 0 && is_regular_file(candidate)) {
      return candidate;
    }
  }
  return std::nullopt;
}

std::optional<Path> find_program(std::string_view name) {
  return find_program(name, get_environment_variable("PATH").value_or("/usr/bin:/bin"));
}

const Path& get_product_root() {
  // The `referee` executable is in the root. The tools and the unit tests are one directory below it.
  static const Path program = std::filesystem::read_symlink("/proc/self/exe");
  static const Path root = (program.filename() == "referee" ? program : program.parent_path()).parent_path();
  return root;
}

std::string get_source_commit() {
  std::string commit = "unknown";
  std::ifstream(get_product_root() / "COMMIT") >> commit;
  return commit;
}

std::string_view get_build_id() {
  static const std::string id = "referee " REFEREE_VERSION " (" + get_source_commit() + ")";
  return id;
}

}  // namespace referee::inline core
