// Runs a C library on an untrusted file in a child process that cannot open a file, use the network, start or
// signal a process, or write to anything but one pipe. Unlike the sandbox, this needs no bubblewrap or
// namespaces and starts in about a millisecond. The child may be compromised, so validate all that it sends.
#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/fs/file.hpp"

namespace referee::data {

struct ParserLimits {
  // Returns limits whose timeout grows with the size of the input.
  static ParserLimits make_for_input(std::uint64_t input_bytes) {
    return {.timeout = std::chrono::seconds(60 + (input_bytes >> 19))};
  }

  std::chrono::milliseconds timeout{};
  std::uint64_t memory_bytes = std::uint64_t{8} << 30;  // in addition to the inherited address space
};

// The child's end of the pipe.
class MessageWriter {
 public:
  explicit MessageWriter(int descriptor) : descriptor_(descriptor) {}

  void send_bytes(std::string_view bytes) const;
  void send_numbers(std::span<const double> numbers) const;
  // No string may contain NUL.
  template <class Strings>
  void send_strings(const Strings& strings) const {
    std::string packed;
    for (const auto& item : strings) packed.append(item).push_back('\0');
    send_bytes(packed);
  }

 private:
  int descriptor_;
};

// Each receive function reads one message. It rethrows an input error that `parse` threw, and throws
// data.malformed if the child crashed, exceeded a limit or sent a message of the wrong shape.
class ConfinedParser {
 public:
  // Forks, so if other threads are running, `parse` must take no lock but malloc's, and so must initialize no
  // static variable. It cannot load a shared library or an iconv module: load them first.
  ConfinedParser(std::string file_name, ParserLimits limits,
                 const std::function<void(const MessageWriter&)>& parse);
  // Executes `command` with `input` as its standard input, for a parser whose libraries are slow to load. The
  // program must call run_confined_and_exit.
  ConfinedParser(std::string file_name, ParserLimits limits, std::vector<std::string> command,
                 std::string_view input);

  std::string receive_bytes();
  // The message must have exactly `numbers.size()` values.
  void receive_numbers(std::span<double> numbers);
  std::vector<std::string> receive_strings();
  // Throws data.malformed unless `condition`, a check on the received `subject`, is true.
  void require_valid(bool condition, std::string_view subject) const;

 private:
  // Kills and reaps the child on destruction.
  struct ChildProcess {
    ChildProcess() = default;
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess() { kill_and_wait(); }
    // Returns the wait status.
    int kill_and_wait();

    pid_t id = -1;
  };

  // Creates the pipe, and returns the child's end.
  Fd open_pipe();
  void require_confinement();
  std::size_t receive_size();
  std::string read_string(std::uint64_t size);
  void read_exactly(std::span<std::byte> buffer);
  void wait_until_readable();

  std::string file_name_;
  ParserLimits limits_;
  std::chrono::steady_clock::time_point deadline_;
  Fd pipe_;
  ChildProcess child_;
};

// Confines this process as ConfinedParser does a forked child, and runs `parse` with standard output as the
// pipe.
[[noreturn]] void run_confined_and_exit(std::string_view file_name, const ParserLimits& limits,
                                        const std::function<void(const MessageWriter&)>& parse);

// Returns the error data.malformed, with the summary "`file_name` cannot be read: `reason`".
Error make_malformed_file_error(std::string_view file_name, std::string_view reason);

}  // namespace referee::data
