// Records with inotify which files below a directory a run reads and writes. Timestamps are unreliable:
// `touch` changes them, and a read may not.
#pragma once

#include <map>
#include <set>

#include "core/tree/inventory.hpp"
#include "trace.hpp"

namespace referee::audit {

class FileWatch {
 public:
  FileWatch(Path root, const Inventory& files, const Path& trace_directory);

  // Drains the inotify queue. Call it regularly, since events are lost if the queue overflows.
  void process_events();
  // Returns the accesses that followed a trace event, or nullopt if some were lost. One queue holds both, so
  // their order is exact.
  std::optional<std::set<TracedAccess>> list_accesses();
  // Ends the recording. Call it before referee itself reads the directory.
  void stop();
  [[nodiscard]] bool has_lost_events() const { return has_lost_events_; }
  // May miss a read in a new directory that precedes the next process_events().
  [[nodiscard]] bool was_read_after_write(const std::string& path) const {
    return read_after_write_paths_.contains(path);
  }
  // If events were lost, every file may have been read and none is known to have been written.
  [[nodiscard]] bool may_have_read_original(const std::string& path) const {
    return has_lost_events_ || read_paths_.contains(path);
  }
  [[nodiscard]] bool was_written(const std::string& path) const {
    return !has_lost_events_ && written_paths_.contains(path);
  }

 private:
  void add_watch(const std::string& directory);
  void record_event(const std::string& path, std::uint32_t mask);

  Path root_;
  const Inventory& files_;
  Fd events_;
  std::map<int, std::string> directories_;
  std::set<std::string> read_paths_;
  std::set<std::string> written_paths_;
  std::set<std::string> read_after_write_paths_;
  int trace_watch_;
  std::size_t last_event_number_ = 0;
  std::set<TracedAccess> accesses_;
  bool has_lost_events_ = false;
};

}  // namespace referee::audit
