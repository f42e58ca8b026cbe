#include "system/sandbox/bubblewrap.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "core/base/text.hpp"
#include "core/fs/directory.hpp"
#include "system/sandbox/policy.hpp"

namespace referee::system {
namespace {

constexpr std::string_view kEntry = "/.referee/sandbox-entry";
constexpr uid_t kInsideUser = 1000;

// Root without capabilities still owns the host's device nodes and is exempt from RLIMIT_NPROC. So under root
// the code runs as a uid from the range that distributions reserve for transient services, chosen by pid so
// that concurrent runs do not share one limit. Returns nullopt if this process is not root, or is root only
// in a user namespace that does not map that uid.
std::optional<uid_t> choose_transient_user() {
  constexpr uid_t kFirst = 61184;
  constexpr uid_t kCount = 4336;
  if (geteuid() != 0) return std::nullopt;
  const uid_t user = kFirst + (static_cast<uid_t>(getpid()) % kCount);
  std::ifstream map("/proc/self/uid_map");
  for (std::uint64_t first = 0, parent_id = 0, count = 0; map >> first >> parent_id >> count;) {
    if (user >= first && user < first + count) return user;
  }
  return std::nullopt;
}

void change_owner_recursively(const Path& root, uid_t user) {
  const Directory directory(root);
  const auto change = [&](const std::string& name) {
    if (fchownat(directory.get_descriptor().get(), name.c_str(), user, user, AT_SYMLINK_NOFOLLOW) != 0) {
      throw make_os_error("change the owner of", (root / name).native());
    }
    return true;
  };
  change(".");
  directory.walk([&](const DirectoryEntry& entry) { return change(entry.path); });
}

class BubblewrapOptions {
 public:
  void add(std::initializer_list<std::string_view> arguments) {
    for (const auto argument : arguments) {
      if (argument.contains('\0'))
        throw make_internal_error(fmt::format("the sandbox option `{}` contains a NUL byte",
                                              argument.substr(0, argument.find('\0'))));
      packed_.append(argument).push_back('\0');
    }
  }
  std::string pass_descriptor(Fd file) {
    files.push_back(std::move(file));
    return std::to_string(files.back().get());
  }
  void add_file(std::string_view path, std::string_view text) {
    add({"--perms", "0644", "--file", pass_descriptor(make_memory_file(text)), path});
  }
  // Passes the arguments in a file, because the command line of the init process is readable in the sandbox.
  std::string finish() { return pass_descriptor(make_memory_file(packed_)); }

  std::vector<Fd> files;

 private:
  std::string packed_;
};

void add_isolation_options(BubblewrapOptions& options, std::optional<uid_t> transient_user, bool may_nest) {
  options.add({"--die-with-parent", "--new-session", "--unshare-ipc", "--unshare-pid", "--unshare-net",
               "--unshare-uts", "--unshare-cgroup-try", "--hostname", "sandbox", "--cap-drop", "ALL"});
  if (transient_user) {
    // sandbox-entry needs these to become the transient user, and gives them up in doing so.
    options.add({"--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_SETPCAP"});
    if (may_nest) options.add({"--cap-add", "CAP_SYS_ADMIN"});
  } else {
    const std::string user = std::to_string(kInsideUser);
    options.add({"--unshare-user", "--uid", user, "--gid", user});
    if (!may_nest) options.add({"--disable-userns"});
  }
  options.add({"--seccomp", options.pass_descriptor(compile_seccomp_filter(get_sandbox_policy(), may_nest))});
}

void add_system_mounts(BubblewrapOptions& options, uid_t user) {
  const SandboxPolicy& policy = get_sandbox_policy();
  for (const auto& path : policy.system_paths) {
    if (Path(path).parent_path() == "/" && std::filesystem::is_symlink(path)) {
      options.add({"--symlink", std::filesystem::read_symlink(path).native(), path});
    } else if (std::filesystem::exists(path)) {
      // Without --dir, bubblewrap would create the parent directory accessible only to root.
      options.add({"--dir", Path(path).parent_path().native(), "--ro-bind", path, path});
    }
  }
  for (const auto& path : policy.hidden_paths) {
    std::error_code read_error;
    if (!std::filesystem::is_empty(path, read_error) && !read_error)
      options.add({"--tmpfs", path, "--remount-ro", path});
  }

  options.add_file("/etc/passwd", fmt::format("referee:x:{0}:{0}::/home:/bin/sh\n", user));
  options.add_file("/etc/group", fmt::format("referee:x:{}:\n", user));
  options.add_file("/etc/hosts", "127.0.0.1 localhost sandbox\n");
  options.add({"--proc", "/proc", "--dev", "/dev"});
}

void add_job_mounts(BubblewrapOptions& options, const SandboxJob& job, std::optional<uid_t> transient_user) {
  const std::string size = std::to_string(std::max<std::uint64_t>(job.limits.memory_bytes, 1));
  for (const auto directory : kTmpfsDirectories)
    options.add({"--perms", "1777", "--size", size, "--tmpfs", directory});
  options.add({"--ro-bind", (get_product_root() / "tools/sandbox-entry").native(), kEntry});
  for (const auto& mount : job.mounts) {
    if (mount.writable && transient_user) change_owner_recursively(mount.source, *transient_user);
    options.add({"--dir", Path(mount.target).parent_path().native(), mount.writable ? "--bind" : "--ro-bind",
                 absolute(mount.source).native(), mount.target});
  }
  for (const auto& path : job.hidden_directories) options.add({"--tmpfs", path, "--remount-ro", path});
  for (const auto& [path, text] : job.files) {
    options.add({"--dir", Path(path).parent_path().native()});
    options.add_file(path, text);
  }
  for (const auto& [path, target] : job.links)
    options.add({"--dir", Path(path).parent_path().native(), "--symlink", target, path});
  options.add({"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", job.directory});
}

}  // namespace

BubblewrapInvocation prepare_bubblewrap(const SandboxJob& job, const Fd& info, const Fd& control) {
  const auto program = find_program("bwrap");
  if (!program) {
    throw make_setup_error("sandbox.unavailable",
                           "bubblewrap is not installed, and referee runs nothing outside its sandbox",
                           "install it: sudo apt-get install bubblewrap");
  }
  const auto transient_user = choose_transient_user();
  BubblewrapOptions options;
  add_isolation_options(options, transient_user, job.may_nest);
  add_system_mounts(options, transient_user.value_or(kInsideUser));
  add_job_mounts(options, job, transient_user);
  options.add({"--info-fd", std::to_string(info.get())});

  // The variables are also passed in a file. If bubblewrap set them, they would affect sandbox-entry while it
  // is root.
  auto environment = job.environment;
  environment.insert(get_sandbox_policy().environment.begin(), get_sandbox_policy().environment.end());
  BubblewrapOptions variables;
  for (const auto& [name, value] : environment) variables.add({fmt::format("{}={}", name, value)});
  variables.finish();

  BubblewrapInvocation invocation{
      .launch = {.program = *program, .inherited_fds = {info.get(), control.get()}}};
  auto& arguments = invocation.launch.arguments;
  arguments = {"--args",
               options.finish(),
               "--",
               std::string(kEntry),
               std::to_string(control.get()),
               options.pass_descriptor(std::move(variables.files.back())),
               std::to_string(transient_user.value_or(0)),
               std::to_string(job.limits.memory_bytes),
               std::to_string(job.limits.processes),
               std::to_string(job.limits.disk_bytes),
               {job.on_listener ? kExtraListener : '-', job.may_nest ? kExtraNesting : '-'}};
  arguments.append_range(job.command);
  invocation.files = std::move(options.files);
  for (const auto& file : invocation.files) invocation.launch.inherited_fds.push_back(file.get());
  return invocation;
}

Error make_sandbox_unavailable_error(std::string_view stderr_text) {
  std::string remedy =
      "allow user namespaces for this account; in a container, allow namespaces and mounts (see "
      "docs/sandbox.md)";
  if (stderr_text.contains("uid map") || stderr_text.contains("RTM_NEWADDR")) {
    remedy =
        "this system restricts user namespaces, as Ubuntu 24.04 does; `make setup` in referee's source "
        "adds the AppArmor profile that bubblewrap needs (see docs/sandbox.md)";
  } else if (stderr_text.contains("Unknown option")) {
    remedy = "install bubblewrap 0.8 or later";
  }
  return make_setup_error("sandbox.unavailable",
                          "the sandbox could not be built, and referee runs nothing outside it", remedy)
      .with_evidence(get_last_lines(stderr_text, 5));
}

}  // namespace referee::system
