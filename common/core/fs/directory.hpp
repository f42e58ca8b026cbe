// An open directory. No path resolved through it follows a symbolic link or escapes it, even while another
// process modifies the tree.
#pragma once

#include <ctime>
#include <functional>
#include <string>

#include "core/fs/file.hpp"

namespace referee::inline core {

enum class EntryKind : std::uint8_t { file, directory, link, special };

struct DirectoryEntry {
  std::string path;  // relative to the directory being walked; not necessarily UTF-8
  EntryKind kind;
  std::uint64_t bytes;
  std::uint64_t disk_bytes;
  std::int64_t modified_seconds;
  bool executable;
  std::uint64_t inode;
  timespec change_time;
};

// What Directory::walk does with an entry that its owner has no permission to read.
enum class PermissionPolicy : std::uint8_t { fail, grant_access };

class Directory {
 public:
  explicit Directory(const Path& path);

  [[nodiscard]] const Path& get_path() const { return path_; }
  [[nodiscard]] const Fd& get_descriptor() const { return fd_; }
  [[nodiscard]] bool contains(const std::string& name) const;

  // Opens the regular file `name` for reading. If there is none, try_open_file returns an empty Fd and
  // open_file throws.
  [[nodiscard]] Fd try_open_file(const RelativePath& name) const;
  [[nodiscard]] Fd open_file(const RelativePath& name) const;

  // These create world-readable entries regardless of the umask, because the sandbox may run as another user.
  // The permissions of the packet's directory keep them private.
  [[nodiscard]] Fd create_file(const RelativePath& name, bool executable) const;
  void create_directories(const std::string& name) const;

  // Calls `visit` for every entry, in pre-order. If it returns false for a directory, the contents are
  // skipped.
  void walk(const std::function<bool(const DirectoryEntry&)>& visit,
            PermissionPolicy permission_policy = PermissionPolicy::fail) const;

  // Deletes the directories that nest too deeply for `walk`.
  void remove_deep_directories() const;

 private:
  Path path_;
  Fd fd_;
};

// Creates `work_directory`/`name` with mode 0700 unless it exists, and returns its path.
Path create_private_directory(const Path& work_directory, const std::string& name);

// Removes the file or tree at `path`, regardless of depth and permissions. A missing `path` is not an error.
void remove_tree(const Path& path);

// A new directory under `parent` that the destructor removes, unless it has been renamed.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(const Path& parent);
  TemporaryDirectory(TemporaryDirectory&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  TemporaryDirectory& operator=(TemporaryDirectory&&) = delete;
  ~TemporaryDirectory();

  [[nodiscard]] const Path& get_path() const { return path_; }

 private:
  Path path_;
};

}  // namespace referee::inline core
