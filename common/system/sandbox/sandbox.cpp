#include "system/sandbox/sandbox.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include "core/base/interrupt.hpp"
#include "system/sandbox/bubblewrap.hpp"
#include "system/sandbox/entry_protocol.hpp"
#include "system/sandbox/watchdog.hpp"

namespace referee::system {
namespace {

constexpr int kStartTimeoutMilliseconds = 30'000;

// Reads once from `source` into `text`, and closes `source` at end of file.
void drain_once(Fd& source, std::string& text) {
  std::array<char, std::size_t{64} << 10> buffer;
  const ssize_t count = TEMP_FAILURE_RETRY(read(source.get(), buffer.data(), buffer.size()));
  if (count <= 0) return source.close();
  text.append(buffer.data(), static_cast<std::size_t>(count));
}

// The init process of the sandbox's pid namespace. When it terminates, the kernel kills all the others.
class InitProcess {
 public:
  InitProcess(Fd& info, bool can_write) : can_write_(can_write) {
    std::string report;
    while (info && !report.contains('}') && wait_readable(info, kStartTimeoutMilliseconds))
      drain_once(info, report);
    if (report.empty()) return;
    pid_ = from_json<pid_t>(parse_json(report, "bubblewrap's report")["child-pid"], "bubblewrap's report");
    handle_ = open_pidfd(pid_);
  }
  InitProcess(const InitProcess&) = delete;
  InitProcess& operator=(const InitProcess&) = delete;
  ~InitProcess() { stop(); }

  [[nodiscard]] pid_t get_pid() const { return pid_; }
  void stop() {
    if (!handle_) return;
    kill_process(handle_);
    // The kernel takes milliseconds to dismantle a namespace, and killed code that can write nothing is
    // harmless.
    if (can_write_) wait_readable(handle_, kStartTimeoutMilliseconds);
    handle_.close();
  }

 private:
  bool can_write_;
  pid_t pid_ = -1;
  Fd handle_;
};

class Streams {
 public:
  Channel output = make_pipe();
  Channel errors = make_pipe();

  // Reads output for at most Watchdog::kInterval, and returns whether `pidfd` is readable.
  bool collect(const Fd& pidfd, SandboxResult& result) {
    std::array<pollfd, 3> requests{{{output.parent_end.get(), POLLIN, 0},
                                    {errors.parent_end.get(), POLLIN, 0},
                                    {pidfd.get(), POLLIN, 0}}};
    if (poll(requests.data(), requests.size(), Watchdog::kInterval.count()) <= 0) return false;
    if (requests[0].revents != 0) drain_once(output.parent_end, result.stdout_text);
    if (requests[1].revents != 0) drain_once(errors.parent_end, result.stderr_text);
    return requests[2].revents != 0;
  }

  void collect_remaining(SandboxResult& result) {
    while (output.parent_end && wait_readable(output.parent_end, 0))
      drain_once(output.parent_end, result.stdout_text);
    while (errors.parent_end && wait_readable(errors.parent_end, 0))
      drain_once(errors.parent_end, result.stderr_text);
  }
};

struct Message {
  char kind = '\0';
  Fd descriptor;
};

Message receive_message(const Fd& control, int timeout_milliseconds) {
  Message message;
  iovec data{.iov_base = &message.kind, .iov_len = 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_buffer{};
  msghdr header{.msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = control_buffer.data(),
                .msg_controllen = control_buffer.size()};
  if (!wait_readable(control, timeout_milliseconds) || recvmsg(control.get(), &header, MSG_CMSG_CLOEXEC) != 1)
    return {};
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&header)) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(rights), sizeof number);
    message.descriptor = Fd(number);
  }
  return message;
}

bool exceeds_output_limit(const SandboxJob& job, const SandboxResult& result) {
  return result.stdout_text.size() + result.stderr_text.size() > job.limits.output_bytes;
}

std::optional<TerminationReason> supervise(const SandboxJob& job, Watchdog& watchdog, Streams& streams,
                                           const Subprocess& bubblewrap, const InitProcess& init,
                                           SandboxResult& result) {
  while (!streams.collect(bubblewrap.get_pidfd(), result)) {
    InterruptGuard::throw_if_interrupted();
    if (job.on_tick) job.on_tick();
    if (exceeds_output_limit(job, result)) return TerminationReason::output_limit;
    if (const auto exceeded_limit = watchdog.find_exceeded_limit(init.get_pid())) return exceeded_limit;
  }
  InterruptGuard::throw_if_interrupted();
  return std::nullopt;
}

}  // namespace

SandboxResult run_sandboxed(const SandboxJob& job) {
  const InterruptGuard interrupts;
  Streams streams;
  Channel info = make_pipe();
  Channel control = make_socket_pair();
  const Fd input = make_memory_file(job.input);
  BubblewrapInvocation invocation = prepare_bubblewrap(job, info.child_end, control.child_end);
  invocation.launch.stdin_fd = input.get();
  invocation.launch.stdout_fd = streams.output.child_end.get();
  invocation.launch.stderr_fd = streams.errors.child_end.get();

  Watchdog watchdog(job);
  Subprocess bubblewrap(invocation.launch);
  for (Channel* channel : {&info, &control, &streams.output, &streams.errors}) channel->child_end.close();
  InitProcess init(info.parent_end, std::ranges::any_of(job.mounts, &Mount::writable));

  SandboxResult result;
  Message first = receive_message(control.parent_end, kStartTimeoutMilliseconds);
  if (first.kind != kEntryReady) {
    InterruptGuard::throw_if_interrupted();
    wait_readable(bubblewrap.get_pidfd(), 1000);
    streams.collect_remaining(result);
    throw make_sandbox_unavailable_error(result.stderr_text);
  }
  if (job.on_listener) job.on_listener(std::move(first.descriptor));
  if (send(control.parent_end.get(), &kEntryGo, 1, MSG_NOSIGNAL) != 1)
    throw make_os_error("start", "the sandbox");

  auto exceeded_limit = supervise(job, watchdog, streams, bubblewrap, init, result);
  init.stop();
  result.exit_code = bubblewrap.wait();
  streams.collect_remaining(result);
  if (!exceeded_limit && exceeds_output_limit(job, result)) exceeded_limit = TerminationReason::output_limit;
  if (!exceeded_limit && watchdog.exceeds_disk_limit()) exceeded_limit = TerminationReason::disk_limit;
  if (!exceeded_limit && receive_message(control.parent_end, 0).kind == kEntryExecFailed)
    exceeded_limit = TerminationReason::not_started;
  result.termination_reason = exceeded_limit.value_or(TerminationReason::exited);
  result.stdout_text.resize(std::min<std::size_t>(result.stdout_text.size(), job.limits.output_bytes));
  result.stderr_text.resize(
      std::min<std::size_t>(result.stderr_text.size(), job.limits.output_bytes - result.stdout_text.size()));
  return result;
}

}  // namespace referee::system
