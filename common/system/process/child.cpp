#include "system/process/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
#include <csignal>

namespace referee::system {

struct Subprocess::Handle {
  boost::process::child child;
};

Subprocess::Subprocess(const LaunchOptions& options) {
  namespace process = boost::process;
  process::environment environment;
  for (const std::string& variable : options.environment) {
    const std::size_t equals = variable.find('=');
    if (equals != std::string::npos) environment.set(variable.substr(0, equals), variable.substr(equals + 1));
  }
  // Boost 1.74 has no parent-death signal, its start_dir ignores a failed chdir, and its limit_handles closes
  // the pipe that reports a failed exec.
  const auto prepare_child = [&](auto& /*executor*/) {
    bool is_ready = close_range(3, ~0U, CLOSE_RANGE_CLOEXEC) == 0;
    for (const int descriptor : options.inherited_fds)
      is_ready = is_ready && fcntl(descriptor, F_SETFD, 0) == 0;
    is_ready = is_ready && prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 &&
               (options.directory.empty() || chdir(options.directory.c_str()) == 0);
    if (!is_ready) _exit(static_cast<int>(ExitCode::fault));
  };
  std::error_code error;
  handle_ = std::make_unique<Handle>(process::child(process::exe = options.program.native(),
                                                    process::args = options.arguments, environment,
                                                    process::posix::fd.bind(STDIN_FILENO, options.stdin_fd),
                                                    process::posix::fd.bind(STDOUT_FILENO, options.stdout_fd),
                                                    process::posix::fd.bind(STDERR_FILENO, options.stderr_fd),
                                                    process::extend::on_exec_setup = prepare_child, error));
  if (error) {
    errno = error.value();
    throw make_os_error("start", options.program.native());
  }
  pidfd_ = open_pidfd(handle_->child.id());
  if (!pidfd_) throw make_os_error("open a pidfd for", options.program.native());
}

// Boost's destructor would kill the child too, but would not wait until it can be reaped.
Subprocess::~Subprocess() {
  kill_process(pidfd_);
  wait();
}

int Subprocess::wait() {
  std::error_code ignored;
  handle_->child.wait(ignored);
  const int status = handle_->child.native_exit_code();
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

Fd open_pidfd(pid_t pid) { return Fd(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))); }

void kill_process(const Fd& pidfd) { syscall(SYS_pidfd_send_signal, pidfd.get(), SIGKILL, nullptr, 0); }

Channel make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw make_os_error("create", "a pipe");
  // A child that runs as another user must still be able to open /dev/stdout.
  fchmod(ends[1], 0666);
  return {.parent_end = Fd(ends[0]), .child_end = Fd(ends[1])};
}

Channel make_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw make_os_error("create", "a socket pair");
  return {.parent_end = Fd(ends[0]), .child_end = Fd(ends[1])};
}

Fd make_memory_file(std::string_view bytes) {
  Fd file =
      wrap_descriptor(memfd_create("referee", MFD_CLOEXEC | MFD_ALLOW_SEALING), "create", "a memory file");
  write_all(file.get(), bytes, "a memory file");
  if (fcntl(file.get(), F_ADD_SEALS, F_SEAL_SEAL | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_WRITE) != 0 ||
      lseek(file.get(), 0, SEEK_SET) != 0) {
    throw make_os_error("seal", "a memory file");
  }
  return file;
}

bool wait_readable(const Fd& descriptor, int timeout_milliseconds) {
  pollfd request{.fd = descriptor.get(), .events = POLLIN, .revents = 0};
  return TEMP_FAILURE_RETRY(poll(&request, 1, timeout_milliseconds)) > 0;
}

}  // namespace referee::system
