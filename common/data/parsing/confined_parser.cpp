#include "data/parsing/confined_parser.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <seccomp.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <memory>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "system/process/child.hpp"

namespace referee::data {
namespace {

constexpr std::uint64_t kMaxMessageBytes = std::uint64_t{4} << 30;
constexpr int kPipeCapacityBytes = 1 << 20;

// An error's payload is its code, summary and next action, each followed by NUL.
struct MessageHeader {
  std::uint64_t is_error = 0;
  std::uint64_t size = 0;
};

void write_message(int descriptor, bool is_error, std::string_view payload) {
  const MessageHeader header{is_error ? 1U : 0U, payload.size()};
  write_all(descriptor, {reinterpret_cast<const char*>(&header), sizeof header}, "the parser's pipe");
  write_all(descriptor, payload, "the parser's pipe");
}

std::uint64_t get_address_space_bytes() {
  return std::stoull(read_file("/proc/self/statm", 4096)) * static_cast<std::uint64_t>(getpagesize());
}

// Returns 0 or a negative errno. Other system calls fail with EPERM and do not kill, because mktime() tries
// to open the time zone and continues without it.
int load_system_call_filter(int output_descriptor) {
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(seccomp_init(SCMP_ACT_ERRNO(EPERM)),
                                                                 &seccomp_release);
  if (!filter) return -ENOMEM;
  int status = seccomp_attr_set(filter.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);
  const auto allow = [&](int call, std::initializer_list<scmp_arg_cmp> conditions = {}) {
    if (status == 0)
      status = seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, call,
                                      static_cast<unsigned>(conditions.size()), conditions.begin());
  };
  constexpr scmp_arg_cmp kNotExecutable{2, SCMP_CMP_MASKED_EQ, PROT_EXEC, 0};
  allow(SCMP_SYS(write), {{0, SCMP_CMP_EQ, static_cast<scmp_datum_t>(output_descriptor), 0}});
  allow(SCMP_SYS(mmap), {kNotExecutable, {3, SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS, MAP_ANONYMOUS}});
  allow(SCMP_SYS(mprotect), {kNotExecutable});
  // pthread_once(), which the unwinder calls, aborts if FUTEX_WAKE_PRIVATE fails.
  allow(SCMP_SYS(futex), {{1, SCMP_CMP_EQ, FUTEX_WAKE_PRIVATE, 0}});
  for (const int call : {SCMP_SYS(brk), SCMP_SYS(mremap), SCMP_SYS(munmap), SCMP_SYS(exit_group)})
    allow(call);
  return status != 0 ? status : seccomp_load(filter.get());
}

// Returns 0 or a negative errno.
int confine_process(pid_t parent_id, int output_descriptor, std::uint64_t max_address_space_bytes) {
  // The environment can contain API keys, which a compromised parser could return as labels.
  for (char** variable = environ; *variable != nullptr; ++variable)
    explicit_bzero(*variable, std::strlen(*variable));
  rlimit memory{};
  if (getrlimit(RLIMIT_AS, &memory) != 0) return -errno;
  memory.rlim_cur = memory.rlim_max = std::min<rlim_t>(memory.rlim_cur, max_address_space_bytes);
  if (setrlimit(RLIMIT_AS, &memory) != 0 || prctl(PR_SET_DUMPABLE, 0) != 0 ||
      prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
    return -errno;
  return getppid() != parent_id ? -ESRCH : load_system_call_filter(output_descriptor);
}

// The first message is empty if the child is confined, and otherwise says why not.
[[noreturn]] void run_parser_child(int confinement_status, int descriptor, std::string_view file_name,
                                   const ParserLimits& limits,
                                   const std::function<void(const MessageWriter&)>& parse) noexcept {
  const auto send_error = [&](const Error& error) {
    write_message(descriptor, true, error.code + '\0' + error.summary + '\0' + error.next_action + '\0');
  };
  write_message(descriptor, false, confinement_status == 0 ? "" : strerrordesc_np(-confinement_status));
  try {
    if (confinement_status == 0) parse(MessageWriter(descriptor));
  } catch (const Error& error) {
    send_error(error);
  } catch (const std::bad_alloc&) {
    send_error(make_malformed_file_error(
        file_name, fmt::format("its parser exceeded the memory limit of {} MiB", limits.memory_bytes >> 20)));
  } catch (const std::exception& exception) {
    send_error(make_malformed_file_error(file_name, exception.what()));
  }
  _exit(0);
}

pid_t spawn_parser(std::vector<std::string> command, const Fd& input, const Fd& output) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  pid_t id = -1;
  int status = posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  if (status == 0) status = posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  if (status == 0) status = posix_spawn(&id, arguments.front(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (status == 0) return id;
  errno = status;
  throw make_os_error("start", command.front());
}

}  // namespace

void run_confined_and_exit(std::string_view file_name, const ParserLimits& limits,
                           const std::function<void(const MessageWriter&)>& parse) {
  run_parser_child(confine_process(getppid(), STDOUT_FILENO, get_address_space_bytes() + limits.memory_bytes),
                   STDOUT_FILENO, file_name, limits, parse);
}

Error make_malformed_file_error(std::string_view file_name, std::string_view reason) {
  return make_input_error("data.malformed", fmt::format("{} cannot be read: {}", file_name, reason),
                          "save it again, or export it as CSV");
}

void MessageWriter::send_bytes(std::string_view bytes) const { write_message(descriptor_, false, bytes); }

void MessageWriter::send_numbers(std::span<const double> numbers) const {
  send_bytes({reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});
}

ConfinedParser::ConfinedParser(std::string file_name, ParserLimits limits,
                               const std::function<void(const MessageWriter&)>& parse)
    : file_name_(std::move(file_name)),
      limits_(limits),
      deadline_(std::chrono::steady_clock::now() + limits.timeout) {
  Fd child_end = open_pipe();
  const pid_t parent_id = getpid();
  const std::uint64_t max_address_space_bytes = get_address_space_bytes() + limits.memory_bytes;
  child_.id = fork();
  if (child_.id < 0) throw make_os_error("start a process to parse", file_name_);
  if (child_.id == 0)
    run_parser_child(confine_process(parent_id, child_end.get(), max_address_space_bytes), child_end.get(),
                     file_name_, limits, parse);
  child_end.close();
  require_confinement();
}

ConfinedParser::ConfinedParser(std::string file_name, ParserLimits limits, std::vector<std::string> command,
                               std::string_view input)
    : file_name_(std::move(file_name)),
      limits_(limits),
      deadline_(std::chrono::steady_clock::now() + limits.timeout) {
  Fd child_end = open_pipe();
  child_.id = spawn_parser(std::move(command), system::make_memory_file(input), child_end);
  child_end.close();
  require_confinement();
}

Fd ConfinedParser::open_pipe() {
  std::array<int, 2> descriptors{};
  if (pipe2(descriptors.data(), O_CLOEXEC) != 0) throw make_os_error("create a pipe to parse", file_name_);
  pipe_ = Fd(descriptors[0]);
  Fd child_end(descriptors[1]);
  if (fcntl(pipe_.get(), F_SETFL, O_NONBLOCK) != 0)
    throw make_os_error("configure a pipe to parse", file_name_);
  // This only saves context switches, so a failure is ignored.
  fcntl(pipe_.get(), F_SETPIPE_SZ, kPipeCapacityBytes);
  return child_end;
}

void ConfinedParser::require_confinement() {
  if (const std::string failure = receive_bytes(); !failure.empty())
    throw make_setup_error(
        "data.no_seccomp", fmt::format("cannot confine the parser of {}: {}", file_name_, failure),
        "use a kernel or container that allows seccomp filters, or export the data as CSV");
}

int ConfinedParser::ChildProcess::kill_and_wait() {
  int status = 0;
  if (id <= 0) return status;
  kill(id, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(id, &status, 0));
  id = -1;
  return status;
}

void ConfinedParser::require_valid(bool condition, std::string_view subject) const {
  if (!condition)
    throw make_malformed_file_error(
        file_name_, fmt::format("its parser returned inconsistent data: invalid {}", subject));
}

void ConfinedParser::wait_until_readable() {
  const auto remaining =
      std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
  if (remaining.count() <= 0)
    throw make_malformed_file_error(file_name_,
                                    fmt::format("its parser exceeded the timeout of {:g} seconds",
                                                std::chrono::duration<double>(limits_.timeout).count()));
  pollfd request{.fd = pipe_.get(), .events = POLLIN};
  if (poll(&request, 1, static_cast<int>(remaining.count())) < 0 && errno != EINTR)
    throw make_os_error("wait for the parser of", file_name_);
}

void ConfinedParser::read_exactly(std::span<std::byte> buffer) {
  while (!buffer.empty()) {
    const ssize_t byte_count = read(pipe_.get(), buffer.data(), buffer.size());
    if (byte_count > 0) {
      buffer = buffer.subspan(static_cast<std::size_t>(byte_count));
    } else if (byte_count == 0) {
      const int status = child_.kill_and_wait();
      throw make_malformed_file_error(
          file_name_, WIFSIGNALED(status) ? fmt::format("its parser crashed with signal {}", WTERMSIG(status))
                                          : "its parser exited without a complete result");
    } else if (errno == EAGAIN || errno == EINTR) {
      wait_until_readable();
    } else {
      throw make_os_error("read from the parser of", file_name_);
    }
  }
}

std::string ConfinedParser::read_string(std::uint64_t size) {
  require_valid(size <= kMaxMessageBytes, "message size");
  std::string bytes(size, '\0');
  read_exactly(std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

std::size_t ConfinedParser::receive_size() {
  MessageHeader header;
  read_exactly(std::as_writable_bytes(std::span(&header, 1)));
  if (header.is_error == 0) return header.size;
  const std::string payload = read_string(header.size);
  const auto fields = split(payload, '\0');
  require_valid(fields.size() == 4, "error message");
  throw make_input_error(fields[0].starts_with("data.") ? truncate_utf8(fields[0], 40) : "data.malformed",
                         truncate_utf8(fields[1], 1000), truncate_utf8(fields[2], 1000));
}

std::string ConfinedParser::receive_bytes() { return read_string(receive_size()); }

void ConfinedParser::receive_numbers(std::span<double> numbers) {
  require_valid(receive_size() == numbers.size_bytes(), "number array size");
  read_exactly(std::as_writable_bytes(numbers));
}

std::vector<std::string> ConfinedParser::receive_strings() {
  const std::string packed = receive_bytes();
  if (packed.empty()) return {};
  require_valid(packed.back() == '\0', "string list terminator");
  const auto strings = split(packed, '\0');
  return {strings.begin(), strings.end() - 1};
}

}  // namespace referee::data
