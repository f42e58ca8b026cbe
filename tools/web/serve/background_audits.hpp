// Audits that continue after the request that started them, so that a reloaded page can reattach to them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "core/json/json.hpp"

namespace referee {

// The status of one audit, which its thread writes and request handlers read.
class AuditProgress {
 public:
  explicit AuditProgress(Json status) : status_(std::move(status)) {}

  // `name` is "timeline" or "progress".
  void record_event(std::string_view name, const Json& data);
  void record_error(const Json& error);
  void mark_finished();
  [[nodiscard]] Json get_status() const;
  [[nodiscard]] bool has_state(std::string_view state) const;

 private:
  mutable std::mutex mutex_;
  Json status_;
};

class BackgroundAudits {
 public:
  using Task = std::move_only_function<void(const std::stop_token&, AuditProgress&)>;

  // Runs `task` on a new thread. An exception from it becomes the `error` of the audit's status.
  void start(const std::string& id, Json initial_status, Task task);
  // Returns nullopt unless the audit `id` is running or has ended with an error.
  [[nodiscard]] std::optional<Json> find_status(const std::string& id) const;
  // Stops the audit `id`, waits for its processes to exit, and discards its status. Returns false if `id` is
  // unknown.
  bool cancel(const std::string& id);
  // Discards the finished audits, and the oldest errors beyond a fixed count.
  void remove_ended();

 private:
  struct Entry {
    AuditProgress progress;
    std::uint64_t sequence_number = 0;
    std::jthread thread;  // declared last, so that it is joined before `progress` is destroyed
  };

  mutable std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Entry>> entries_;
  std::uint64_t started_count_ = 0;
};

}  // namespace referee
