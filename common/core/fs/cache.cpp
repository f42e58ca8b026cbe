#include "core/fs/cache.hpp"

#include "core/base/error.hpp"
#include "core/fs/directory.hpp"

namespace referee::inline core {

Path get_cache_directory(std::string_view name) {
  if (const auto cache = get_environment_variable("XDG_CACHE_HOME"))
    return absolute(Path(*cache) / "referee" / name);
  if (const auto home = get_environment_variable("HOME"))
    return absolute(Path(*home) / ".cache/referee" / name);
  throw make_setup_error("usage.no_cache",
                         fmt::format("cannot locate the cache `{}`: HOME and XDG_CACHE_HOME are unset", name),
                         "set HOME or XDG_CACHE_HOME");
}

Path prepare_cache_directory(const Path& cache) {
  create_private_directory(cache.parent_path(), cache.filename());
  const auto expiry_time = std::filesystem::file_time_type::clock::now() - std::chrono::days(1);
  for (const auto& entry : std::filesystem::directory_iterator(cache)) {
    std::error_code stat_error;
    if (entry.path().filename().native().starts_with(kTemporaryPrefix) &&
        entry.last_write_time(stat_error) < expiry_time && !stat_error)
      remove_tree(entry.path());
  }
  return cache;
}

}  // namespace referee::inline core
