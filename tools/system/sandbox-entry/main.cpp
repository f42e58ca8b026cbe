// The first program inside every sandbox. It gives up root, sets the limits that only work from inside,
// and becomes the command. Only the launcher runs it:
//
//   sandbox-entry CONTROL_FD VARIABLES_FD USER MEMORY PROCESSES FILE_SIZE EXTRAS COMMAND...
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <netinet/in.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string>

#include "system/sandbox/entry_protocol.hpp"

namespace {

void require(bool succeeded, const char* action) {
  if (succeeded) return;
  std::perror(action);
  _exit(EXIT_FAILURE);
}

void switch_user(uid_t user) {
  for (int capability = 0; prctl(PR_CAPBSET_READ, capability) >= 0; ++capability) {
    require(prctl(PR_CAPBSET_DROP, capability) == 0, "sandbox-entry: dropping a capability");
  }
  require(setgroups(0, nullptr) == 0 && setresgid(user, user, user) == 0 && setresuid(user, user, user) == 0,
          "sandbox-entry: giving up root");
  // Changing user empties every set of capabilities but the inheritable one.
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3, .pid = 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> empty_sets{};
  require(syscall(SYS_capset, &header, empty_sets.data()) == 0, "sandbox-entry: dropping capabilities");
}

// Under root, bubblewrap mounts over parts of /proc, and the kernel then denies a nested sandbox a new /proc
// mount. The transient user cannot write to those parts anyway.
void uncover_proc() {
  for (const char* part : {"/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"})
    umount2(part, MNT_DETACH);
}

int open_listener() {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(referee::system::kServicePort),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  require(listener >= 0 && bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
              listen(listener, SOMAXCONN) == 0,
          "sandbox-entry: listening");
  return listener;
}

// Passes `listener` with SCM_RIGHTS unless it is negative.
bool send_ready_message(int control, int listener) {
  char ready = referee::system::kEntryReady;
  iovec data{.iov_base = &ready, .iov_len = 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof listener)> control_buffer{};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1};
  if (listener >= 0) {
    header.msg_control = control_buffer.data();
    header.msg_controllen = control_buffer.size();
    const cmsghdr rights{
        .cmsg_len = CMSG_LEN(sizeof listener), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(control_buffer.data(), &rights, sizeof rights);
    std::memcpy(control_buffer.data() + CMSG_LEN(0), &listener, sizeof listener);
  }
  return sendmsg(control, &header, MSG_NOSIGNAL) == 1;
}

void set_resource_limit(int resource, rlim_t max_value) {
  rlimit bounds{};
  require(getrlimit(resource, &bounds) == 0, "sandbox-entry: reading a limit");
  bounds.rlim_cur = bounds.rlim_max = std::min(max_value, bounds.rlim_max);
  require(setrlimit(resource, &bounds) == 0, "sandbox-entry: setting a limit");
}

// Replaces the environment with the file's NUL-terminated NAME=value entries.
void load_variables(int file) {
  static std::string packed;  // the environment points into it
  struct stat status{};
  require(fstat(file, &status) == 0, "sandbox-entry: reading the environment");
  packed.resize(static_cast<std::size_t>(status.st_size));
  require(read(file, packed.data(), packed.size()) == status.st_size && close(file) == 0 && clearenv() == 0,
          "sandbox-entry: reading the environment");
  for (std::size_t offset = 0; offset < packed.size(); offset = packed.find('\0', offset) + 1)
    putenv(&packed[offset]);
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int kCommandIndex = 8;
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (argc <= kCommandIndex) {
    static_cast<void>(std::fputs(
        "sandbox-entry: only referee's launcher runs this; see `referee sandbox --help`\n", stderr));
    return 2;
  }
  const auto parse_argument = [&](std::size_t index) { return std::strtoull(arguments[index], nullptr, 10); };
  const auto control = static_cast<int>(parse_argument(1));
  const auto user = static_cast<uid_t>(parse_argument(3));

  const auto has_extra = [&](char extra) { return std::strchr(arguments[7], extra) != nullptr; };

  if (user != 0 && has_extra(referee::system::kExtraNesting)) uncover_proc();
  if (user != 0) switch_user(user);
  load_variables(static_cast<int>(parse_argument(2)));
  umask(S_IWGRP | S_IWOTH);
  char reply = 0;
  require(
      fcntl(control, F_SETFD, FD_CLOEXEC) == 0 &&
          send_ready_message(control, has_extra(referee::system::kExtraListener) ? open_listener() : -1) &&
          recv(control, &reply, 1, 0) == 1 && reply == referee::system::kEntryGo,
      "sandbox-entry: reaching the launcher");

  set_resource_limit(RLIMIT_CORE, 0);
  set_resource_limit(RLIMIT_DATA, parse_argument(4));
  // Without a change of user, bubblewrap's process counts toward the limit.
  set_resource_limit(RLIMIT_NPROC, parse_argument(5) + (user == 0 ? 1 : 0));
  // One extra byte lets the watchdog see that a file truncated by the kernel exceeded the limit.
  set_resource_limit(RLIMIT_FSIZE, parse_argument(6) + 1);
  execvp(arguments[kCommandIndex], &arguments[kCommandIndex]);
  std::perror(arguments[kCommandIndex]);
  send(control, &referee::system::kEntryExecFailed, 1, MSG_NOSIGNAL);
  return 127;
}
