#include "system/sandbox/watchdog.hpp"

#include <fcntl.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>

#include "core/base/text.hpp"
#include "system/sandbox/bubblewrap.hpp"

namespace referee::system {
namespace {

// Processes can exit while they are measured, so anything unreadable is treated as empty.
std::vector<Path> list_entries(const Path& directory) {
  std::vector<Path> entries;
  std::error_code read_error;
  for (std::filesystem::directory_iterator it(directory, read_error), end; !read_error && it != end;
       it.increment(read_error)) {
    entries.push_back(it->path());
  }
  return entries;
}

std::string read_proc_file(const Path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

std::uint64_t parse_proc_field(const std::string& text, std::string_view label) {
  const auto offset = text.find(fmt::format("\n{}:", label));
  return offset == std::string::npos ? 0
                                     : std::strtoull(text.c_str() + offset + label.size() + 2, nullptr, 10);
}

struct Process {
  Path directory;
  uid_t user;
  std::uint64_t thread_count;
  std::uint64_t resident_bytes;
};

std::vector<Process> list_processes(const Path& root) {
  std::vector<Process> processes;
  for (auto& directory : list_entries(root / "proc")) {
    const std::string name = directory.filename();
    if (!is_digit(name.front()) || name == "1") continue;
    std::string status = read_proc_file(directory / "status");
    // When a process's first thread has ended, only the others show its memory.
    if (const auto tasks =
            status.contains("\nRssAnon:") ? std::vector<Path>{} : list_entries(directory / "task");
        !tasks.empty()) {
      directory = tasks.back();
      status = read_proc_file(directory / "status");
    }
    const std::uint64_t kilobytes = parse_proc_field(status, "RssAnon") +
                                    parse_proc_field(status, "RssShmem") + parse_proc_field(status, "VmSwap");
    processes.push_back({.directory = directory,
                         .user = static_cast<uid_t>(parse_proc_field(status, "Uid")),
                         .thread_count = parse_proc_field(status, "Threads"),
                         .resident_bytes = kilobytes << 10});
  }
  return processes;
}

bool exceeds_memory_limit(const Path& root, const std::vector<Process>& processes, std::uint64_t limit) {
  std::uint64_t tmpfs_bytes = 0;
  for (const auto directory : kTmpfsDirectories) {
    struct statvfs space{};
    if (statvfs((root / directory.substr(1)).c_str(), &space) == 0) {
      tmpfs_bytes +=
          ((space.f_blocks - space.f_bfree) * space.f_frsize) + ((space.f_files - space.f_ffree) << 10);
    }
  }
  std::uint64_t total = tmpfs_bytes;
  for (const auto& process : processes) total += process.resident_bytes;
  if (total <= limit) return false;

  // Forked workers share pages, which the sum of RSS counts repeatedly. PSS is slower to read, but counts
  // them once.
  total = tmpfs_bytes;
  for (const auto& process : processes) {
    const std::string smaps = read_proc_file(process.directory / "smaps_rollup");
    const std::uint64_t kilobytes = parse_proc_field(smaps, "Pss_Anon") +
                                    parse_proc_field(smaps, "Pss_Shmem") + parse_proc_field(smaps, "SwapPss");
    const bool is_unreadable =
        smaps.empty() && read_proc_file(process.directory / "status").contains("\nRssAnon:");
    total += is_unreadable ? process.resident_bytes : kilobytes << 10;
  }
  return total > limit;
}

// An unlinked file that is still open uses disk space, but no directory walk finds it.
std::uint64_t measure_unlinked_bytes(const std::vector<Process>& processes) {
  std::map<ino_t, std::uint64_t> bytes_by_inode;
  for (const auto& process : processes) {
    const Fd directory(open((process.directory / "fd").c_str(), O_PATH | O_CLOEXEC));
    const auto descriptors = list_entries(process.directory / "fd");
    bool is_access_denied = false;
    const auto count = [&] {
      for (const auto& descriptor : descriptors) {
        struct stat status{};
        if (fstatat(directory.get(), descriptor.filename().c_str(), &status, 0) != 0) {
          is_access_denied = is_access_denied || errno == EACCES;
        } else if (S_ISREG(status.st_mode) && status.st_nlink == 0) {
          bytes_by_inode[status.st_ino] = static_cast<std::uint64_t>(status.st_blocks) * 512;
        }
      }
    };
    count();
    // Root needs CAP_SYS_PTRACE to stat another user's descriptors, and containers withhold it. Their owner
    // needs no capability, and setfsuid affects only the calling thread.
    if (is_access_denied && geteuid() == 0) {
      std::thread([&] {
        setfsgid(process.user);
        setfsuid(process.user);
        count();
      }).join();
    }
  }
  std::uint64_t total = 0;
  for (const auto& [inode, bytes] : bytes_by_inode) total += bytes;
  return total;
}

}  // namespace

Watchdog::Watchdog(const SandboxJob& job)
    : job_(job),
      disk_at_start_(measure_disk_usage()),
      deadline_(Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                   std::chrono::duration<double>(job.limits.timeout_seconds))),
      next_check_(Clock::now() + kInterval),
      next_disk_check_(next_check_) {}

std::uint64_t Watchdog::measure_disk_usage() const {
  constexpr std::uint64_t kMinEntryBytes = 4096;  // so that empty files count too
  std::uint64_t total = 0;
  for (const auto& mount : job_.mounts) {
    if (!mount.writable) continue;
    const auto add = [&](const DirectoryEntry& entry) {
      total += std::max({entry.bytes, entry.disk_bytes, kMinEntryBytes});
      return true;
    };
    Directory(mount.source).walk(add, PermissionPolicy::grant_access);
  }
  return total;
}

bool Watchdog::exceeds_disk_limit(std::uint64_t unlinked_bytes) const {
  try {
    return measure_disk_usage() + unlinked_bytes > disk_at_start_ + job_.limits.disk_bytes;
  } catch (const Error&) {
    return true;  // the code has made its directory impossible to measure
  }
}

std::optional<TerminationReason> Watchdog::find_exceeded_limit(pid_t init) {
  const auto now = Clock::now();
  if (now >= deadline_) return TerminationReason::time_limit;
  if (now < next_check_) return std::nullopt;

  const Path root = fmt::format("/proc/{}/root", init);
  const auto processes = list_processes(root);
  std::uint64_t thread_count = 0;
  for (const auto& process : processes) thread_count += process.thread_count;
  if (thread_count > job_.limits.processes) return TerminationReason::process_limit;
  if (exceeds_memory_limit(root, processes, job_.limits.memory_bytes)) return TerminationReason::memory_limit;

  if (const auto start = Clock::now(); start >= next_disk_check_) {
    if (exceeds_disk_limit(measure_unlinked_bytes(processes))) return TerminationReason::disk_limit;
    // However large the directory, walking it takes at most a tenth of the time.
    next_disk_check_ = start + 10 * (Clock::now() - start);
  }
  next_check_ = Clock::now() + kInterval;
  return std::nullopt;
}

}  // namespace referee::system
