#include "core/fs/directory.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <vector>

namespace referee::inline core {
namespace {

constexpr int kMaxDepth = 100;
constexpr mode_t kDirectoryMode = 0755;

Fd open_beneath(const Fd& directory, const std::string& name, int flags, mode_t mode = 0) {
  open_how how{.flags = static_cast<std::uint64_t>(flags | O_CLOEXEC),
               .mode = mode,
               .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
  return Fd(static_cast<int>(syscall(SYS_openat2, directory.get(), name.c_str(), &how, sizeof how)));
}

bool is_absent(int error) { return error == ENOENT || error == ENOTDIR || error == ELOOP; }

// Goes through a descriptor, because `name` could be replaced by a symbolic link between the check and chmod.
void change_mode(const Fd& directory, const std::string& name, mode_t mode) {
  if (const Fd target = open_beneath(directory, name, O_PATH))
    chmod(fmt::format("/proc/self/fd/{}", target.get()).c_str(), mode);
}

std::vector<std::string> list_entry_names(const Fd& directory, std::string_view label) {
  const auto closer = [](DIR* stream) { closedir(stream); };
  const int duplicate_fd = openat(directory.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::unique_ptr<DIR, decltype(closer)> stream(duplicate_fd < 0 ? nullptr : fdopendir(duplicate_fd));
  if (!stream && errno == ENOENT) return {};
  if (!stream) throw make_os_error("list", label);
  std::vector<std::string> names;
  for (errno = 0; const dirent* entry = readdir(stream.get()); errno = 0) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) throw make_os_error("list", label);
  std::ranges::sort(names);
  return names;
}

EntryKind get_entry_kind(mode_t mode) {
  if (S_ISREG(mode)) return EntryKind::file;
  if (S_ISDIR(mode)) return EntryKind::directory;
  return S_ISLNK(mode) ? EntryKind::link : EntryKind::special;
}

struct DirectoryWalker {
  const Path& root;
  const std::function<bool(const DirectoryEntry&)>& visit;
  PermissionPolicy permission_policy;

  void walk_directory(const Fd& directory, const std::string& prefix, int depth) const {
    if (depth > kMaxDepth) {
      throw make_input_error("source.too_deep",
                             fmt::format("directories nest deeper than {} at {}", kMaxDepth, prefix),
                             "flatten them");
    }
    for (const auto& name : list_entry_names(directory, (root / prefix).native())) {
      struct stat status{};
      if (fstatat(directory.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
        if (errno == ENOENT) continue;
        throw make_os_error("examine", (root / prefix / name).native());
      }
      const DirectoryEntry entry{.path = prefix + name,
                                 .kind = get_entry_kind(status.st_mode),
                                 .bytes = static_cast<std::uint64_t>(status.st_size),
                                 .disk_bytes = static_cast<std::uint64_t>(status.st_blocks) * 512,
                                 .modified_seconds = status.st_mtim.tv_sec,
                                 .executable = (status.st_mode & S_IXUSR) != 0,
                                 .inode = status.st_ino,
                                 .change_time = status.st_ctim};
      const mode_t required_mode = entry.kind == EntryKind::directory ? S_IRUSR | S_IXUSR : S_IRUSR;
      if (permission_policy == PermissionPolicy::grant_access &&
          (status.st_mode & required_mode) != required_mode) {
        change_mode(directory, name, (status.st_mode & ACCESSPERMS) | required_mode);
      }
      if (!visit(entry) || entry.kind != EntryKind::directory) continue;
      if (const Fd subdirectory = open_beneath(directory, name, O_RDONLY | O_DIRECTORY)) {
        walk_directory(subdirectory, entry.path + '/', depth + 1);
      } else if (!is_absent(errno)) {
        throw make_os_error("open", (root / entry.path).native());
      }
    }
  }
};

// Directories below kMaxDepth are moved up into `root`, so that no tree can exhaust the file descriptors.
void remove_contents(const Fd& root, const Fd& directory, const Path& label, int depth) {
  for (const auto& name : list_entry_names(directory, label.native())) {
    if (unlinkat(directory.get(), name.c_str(), 0) == 0 || errno == ENOENT) continue;
    if (errno != EISDIR) throw make_os_error("remove", (label / name).native());
    change_mode(directory, name, S_IRWXU);
    if (depth == kMaxDepth) {
      if (renameat(directory.get(), name.c_str(), root.get(), make_random_name(20).c_str()) != 0) {
        throw make_os_error("remove", label.native());
      }
      continue;
    }
    const Fd subdirectory = open_beneath(directory, name, O_RDONLY | O_DIRECTORY);
    if (!subdirectory) throw make_os_error("remove", (label / name).native());
    remove_contents(root, subdirectory, label / name, depth + 1);
    if (unlinkat(directory.get(), name.c_str(), AT_REMOVEDIR) != 0)
      throw make_os_error("remove", (label / name).native());
  }
}

}  // namespace

Directory::Directory(const Path& path)
    : path_(path),
      fd_(wrap_descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), "open the directory",
                          path.native())) {}

bool Directory::contains(const std::string& name) const {
  return static_cast<bool>(open_beneath(fd_, name, O_PATH | O_NOFOLLOW));
}

Fd Directory::try_open_file(const RelativePath& name) const {
  // Without O_NONBLOCK, opening a FIFO would block.
  Fd file = open_beneath(fd_, name.str(), O_RDONLY | O_NONBLOCK | O_NOCTTY);
  if (!file && !is_absent(errno)) throw make_os_error("open", (path_ / name.str()).native());
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return file;
}

Fd Directory::open_file(const RelativePath& name) const {
  Fd file = try_open_file(name);
  if (!file) {
    throw make_input_error(
        "input.missing", fmt::format("{} is missing or is not a regular file", (path_ / name.str()).native()),
        "restore it");
  }
  return file;
}

Fd Directory::create_file(const RelativePath& name, bool executable) const {
  const mode_t mode = executable ? 0755 : 0644;
  const auto attempt = [&] { return open_beneath(fd_, name.str(), O_WRONLY | O_CREAT | O_EXCL, mode); };
  Fd file = attempt();
  if (!file && errno == ENOENT) {
    create_directories(Path(name.str()).parent_path());
    file = attempt();
  }
  if (!file || fchmod(file.get(), mode) != 0) throw make_os_error("create", (path_ / name.str()).native());
  return file;
}

void Directory::create_directories(const std::string& name) const {
  Fd current;
  for (const auto& part : Path(name)) {
    const Fd& parent = current ? current : fd_;
    if (mkdirat(parent.get(), part.c_str(), kDirectoryMode) == 0)
      change_mode(parent, part, kDirectoryMode);
    else if (errno != EEXIST)
      throw make_os_error("create", (path_ / name).native());
    current = open_beneath(parent, part, O_PATH | O_DIRECTORY);
    if (!current) throw make_os_error("create", (path_ / name).native());
  }
}

void Directory::walk(const std::function<bool(const DirectoryEntry&)>& visit,
                     PermissionPolicy permission_policy) const {
  if (permission_policy == PermissionPolicy::grant_access) fchmod(fd_.get(), kDirectoryMode);
  DirectoryWalker{.root = path_, .visit = visit, .permission_policy = permission_policy}.walk_directory(
      fd_, "", 0);
}

void Directory::remove_deep_directories() const {
  const auto remove_if_too_deep = [&](const DirectoryEntry& entry) {
    if (entry.kind != EntryKind::directory || std::ranges::count(entry.path, '/') < kMaxDepth) return true;
    remove_tree(path_ / entry.path);
    return false;
  };
  walk(remove_if_too_deep, PermissionPolicy::grant_access);
}

void remove_tree(const Path& path) {
  if (unlink(path.c_str()) == 0 || errno == ENOENT) return;
  if (errno != EISDIR) throw make_os_error("remove", path.native());
  chmod(path.c_str(), S_IRWXU);
  const Directory root(path);
  while (rmdir(path.c_str()) != 0) {
    if (errno != ENOTEMPTY) throw make_os_error("remove", path.native());
    remove_contents(root.get_descriptor(), root.get_descriptor(), path, 0);
  }
}

TemporaryDirectory::TemporaryDirectory(const Path& parent) {
  const std::string name = std::string(kTemporaryPrefix) + make_random_name(10);
  Directory(parent).create_directories(name);
  path_ = absolute(parent / name);
}

TemporaryDirectory::~TemporaryDirectory() {
  try {
    if (!path_.empty()) remove_tree(path_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next stage clears what is left
  }
}

Path create_private_directory(const Path& work_directory, const std::string& name) {
  // Packets hold private reviews, so a work directory inside a checkout must stay out of its commits.
  if (create_directories(work_directory)) publish_file(work_directory / ".gitignore", "*\n");
  Path path = work_directory / name;
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) throw make_os_error("create", path.native());
  return path;
}

}  // namespace referee::inline core
