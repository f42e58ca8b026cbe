#include "background_audits.hpp"

#include <utility>

#include "call.hpp"

namespace referee {

void AuditProgress::record_event(std::string_view name, const Json& data) {
  const std::scoped_lock lock(mutex_);
  if (name == "timeline") status_.find("timeline")->push_back(data);
  status_.set("progress", name == "progress" ? data : Json());
}

void AuditProgress::record_error(const Json& error) {
  const std::scoped_lock lock(mutex_);
  status_.set("state", "error");
  status_.set("error", error);
}

void AuditProgress::mark_finished() {
  const std::scoped_lock lock(mutex_);
  status_.set("state", "finished");
}

Json AuditProgress::get_status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

bool AuditProgress::has_state(std::string_view state) const {
  const std::scoped_lock lock(mutex_);
  return status_["state"].get_string() == state;
}

void BackgroundAudits::start(const std::string& id, Json initial_status, Task task) {
  initial_status.set("state", "running");
  initial_status.set("timeline", Json::make_array());
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Entry> entry(new Entry{AuditProgress(std::move(initial_status)), ++started_count_, {}});
  entry->thread = std::jthread(
      [&progress = entry->progress, task = std::move(task)](const std::stop_token& stop_token) mutable {
        try {
          // Destroying the task releases its resources before a client can observe the final state.
          std::exchange(task, nullptr)(stop_token, progress);
          progress.mark_finished();
        } catch (const HttpError& error) {
          progress.record_error(error.document["error"]);
        } catch (const std::exception& error) {
          progress.record_error(log_internal_error(error).document["error"]);
        }
      });
  entries_.emplace(id, std::move(entry));
}

std::optional<Json> BackgroundAudits::find_status(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  const auto entry = entries_.find(id);
  if (entry == entries_.end()) return std::nullopt;
  Json status = entry->second->progress.get_status();
  if (status["state"] == "finished") return std::nullopt;
  return status;
}

bool BackgroundAudits::cancel(const std::string& id) {
  std::unique_lock lock(mutex_);
  // The node's destructor stops and joins the thread, after the mutex is unlocked.
  const auto node = entries_.extract(id);
  lock.unlock();
  return !node.empty();
}

void BackgroundAudits::remove_ended() {
  constexpr std::size_t kMaxRetainedErrors = 100;
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [](const auto& entry) { return entry.second->progress.has_state("finished"); });
  std::map<std::uint64_t, std::string> error_ids;
  for (const auto& [id, entry] : entries_) {
    if (entry->progress.has_state("error")) error_ids.emplace(entry->sequence_number, id);
  }
  for (; error_ids.size() > kMaxRetainedErrors; error_ids.erase(error_ids.begin()))
    entries_.erase(error_ids.begin()->second);
}

}  // namespace referee
