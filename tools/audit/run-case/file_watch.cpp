#include "file_watch.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <cstring>

namespace referee::audit {
namespace {

// A rename counts as a read, since the content reappears under another name.
constexpr std::uint32_t kReadEvents = IN_ACCESS | IN_CLOSE_NOWRITE | IN_MOVED_FROM;
constexpr std::uint32_t kWriteEvents = IN_MODIFY | IN_CREATE | IN_MOVED_TO;

constexpr std::size_t kMaxPathCount = 100'000;
constexpr std::size_t kMaxAccesses = 2'000'000;

}  // namespace

FileWatch::FileWatch(Path root, const Inventory& files, const Path& trace_directory)
    : root_(std::move(root)),
      files_(files),
      events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)),
      trace_watch_(inotify_add_watch(events_.get(), trace_directory.c_str(), IN_CREATE)) {
  std::set<std::string> directories{""};
  for (const auto& directory : files.empty_directories) directories.insert(directory.str() + "/");
  for (const auto& file : files.files)
    directories.insert(file.path.str().substr(0, file.path.str().rfind('/') + 1));
  for (const auto& directory : directories) add_watch(directory);
  has_lost_events_ = directories_.contains(-1) || trace_watch_ < 0;
}

void FileWatch::add_watch(const std::string& directory) {
  const Path path = root_ / directory.substr(0, directory.size() - 1);
  directories_[inotify_add_watch(events_.get(), path.c_str(),
                                 kReadEvents | kWriteEvents | IN_DELETE_SELF | IN_DONT_FOLLOW)] = directory;
}

std::optional<std::set<TracedAccess>> FileWatch::list_accesses() {
  process_events();
  return has_lost_events_ || accesses_.size() >= kMaxAccesses ? std::nullopt
                                                              : std::optional(std::move(accesses_));
}

void FileWatch::stop() {
  process_events();
  events_.close();
}

void FileWatch::process_events() {
  std::array<char, std::size_t{64} << 10> buffer;
  for (ssize_t size = 0;
       !has_lost_events_ && (size = read(events_.get(), buffer.data(), buffer.size())) > 0;) {
    inotify_event event{};
    for (const char* cursor = buffer.data(); cursor < buffer.data() + size;
         cursor += sizeof event + event.len) {
      std::memcpy(&event, cursor, sizeof event);
      has_lost_events_ = has_lost_events_ || (event.mask & IN_Q_OVERFLOW) != 0;
      if (event.wd == trace_watch_) {
        if (event.len > 0) last_event_number_ = std::strtoull(cursor + sizeof event, nullptr, 10);
        continue;
      }
      const std::string path = directories_[event.wd] + (event.len > 0 ? cursor + sizeof event : "");
      record_event(path, event.mask);
    }
  }
}

void FileWatch::record_event(const std::string& path, std::uint32_t mask) {
  // Any file that later exists below a deleted directory was written by the run.
  if ((mask & IN_DELETE_SELF) != 0) {
    for (const auto& file : files_.files) {
      if (file.path.str().starts_with(path)) written_paths_.insert(file.path.str());
    }
  }
  if ((mask & IN_ISDIR) != 0 && (mask & IN_CREATE) != 0 && directories_.size() < kMaxPathCount)
    add_watch(path + "/");
  if (last_event_number_ > 0 && (mask & IN_ISDIR) == 0 && (mask & (kReadEvents | kWriteEvents)) != 0 &&
      accesses_.size() < kMaxAccesses)
    accesses_.insert({last_event_number_, path, (mask & kWriteEvents) != 0});
  const bool is_source_file = files_.find(path) != nullptr;
  if ((mask & kReadEvents) != 0 && (!is_source_file || written_paths_.contains(path)) &&
      read_after_write_paths_.size() < kMaxPathCount)
    read_after_write_paths_.insert(path);
  if (!is_source_file) return;
  if ((mask & kWriteEvents) != 0) written_paths_.insert(path);
  if ((mask & kReadEvents) != 0 && !written_paths_.contains(path)) read_paths_.insert(path);
}

}  // namespace referee::audit
