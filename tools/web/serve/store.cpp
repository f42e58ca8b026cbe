#include "store.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "call.hpp"

namespace referee {
namespace {

// Returns infinity if `path` does not exist.
double get_age_seconds(const Path& path) {
  std::error_code stat_error;
  const auto write_time = last_write_time(path, stat_error);
  if (stat_error) return HUGE_VAL;
  return std::chrono::duration<double>(std::filesystem::file_time_type::clock::now() - write_time).count();
}

}  // namespace

ExpiringStore::ExpiringStore(Path directory, std::string prefix, std::uint64_t max_entries,
                             double retention_seconds)
    : directory_(std::move(directory)),
      prefix_(std::move(prefix)),
      max_entries_(max_entries),
      retention_seconds_(retention_seconds) {
  create_directories(directory_);
  for (const auto& entry : std::filesystem::directory_iterator(directory_)) {
    if (entry.path().filename().native().starts_with(kTemporaryPrefix)) remove_tree(entry.path());
  }
  remove_expired();
}

void ExpiringStore::insert(const TemporaryDirectory& contents, const std::string& id) {
  last_write_time(contents.get_path(), std::filesystem::file_time_type::clock::now());
  rename(contents.get_path(), directory_ / id);
  remove_expired();
}

std::optional<Path> ExpiringStore::find_path(const std::string& id) const {
  if (!SafeName::parse(id) || !id.starts_with(prefix_) ||
      get_age_seconds(directory_ / id) >= retention_seconds_)
    return std::nullopt;
  return directory_ / id;
}

std::optional<Instant> ExpiringStore::get_expiry_time(const Path& path) const {
  constexpr double kMaxRetentionSeconds = 1e10;  // later times may not be representable
  if (retention_seconds_ > kMaxRetentionSeconds) return std::nullopt;
  const double now_seconds = Instant::now().get_seconds_since(Instant());
  const double remaining_seconds = std::max(retention_seconds_ - get_age_seconds(path), 0.0);
  return Instant::from_unix_seconds(static_cast<std::int64_t>(now_seconds + remaining_seconds));
}

bool ExpiringStore::erase(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const std::optional<Path> path = find_path(id);
  if (!path) return false;
  // The rename is atomic, so a concurrent request or a crash never finds a partly deleted entry.
  const TemporaryDirectory temporary = make_temporary_directory();
  rename(*path, temporary.get_path() / id);
  return true;
}

void ExpiringStore::remove_expired() {
  if (std::isinf(retention_seconds_) && max_entries_ == UINT64_MAX) return;
  const std::scoped_lock lock(mutex_);
  std::multimap<double, Path> by_age;
  for (const auto& entry : std::filesystem::directory_iterator(directory_)) {
    if (entry.path().filename().native().starts_with(prefix_))
      by_age.emplace(get_age_seconds(entry.path()), entry.path());
  }
  std::uint64_t retained_count = 0;
  for (const auto& [age, path] : by_age) {
    if (age > retention_seconds_ || ++retained_count > max_entries_) remove_tree(path);
  }
}

}  // namespace referee
