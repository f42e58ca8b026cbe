// Stores finished audits or uploaded packages, each as a directory with a random id. They persist across
// restarts.
#pragma once

#include <mutex>
#include <optional>

#include "core/base/instant.hpp"
#include "core/fs/directory.hpp"

namespace referee {

class ExpiringStore {
 public:
  // Removes the temporary directories that an earlier server left. `retention_seconds` may be infinite.
  ExpiringStore(Path directory, std::string prefix, std::uint64_t max_entries, double retention_seconds);

  [[nodiscard]] TemporaryDirectory make_temporary_directory() const { return TemporaryDirectory(directory_); }
  [[nodiscard]] std::string make_id() const { return prefix_ + make_random_name(24); }
  // Moves `contents` into the store, and evicts the oldest entries beyond `max_entries`.
  void insert(const TemporaryDirectory& contents, const std::string& id);
  // Returns nullopt if `id` is unknown or has expired.
  [[nodiscard]] std::optional<Path> find_path(const std::string& id) const;
  // Returns nullopt if the entry at `path` never expires.
  [[nodiscard]] std::optional<Instant> get_expiry_time(const Path& path) const;
  // Returns false if `id` is unknown or has expired.
  bool erase(const std::string& id);
  void remove_expired();

 private:
  Path directory_;
  std::string prefix_;
  std::uint64_t max_entries_;
  double retention_seconds_;
  std::mutex mutex_;
};

}  // namespace referee
