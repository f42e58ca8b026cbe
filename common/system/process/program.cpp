#include "system/process/program.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "system/process/child.hpp"

namespace referee::system {
namespace {

Fd make_capture_file() {
  return wrap_descriptor(memfd_create("output", MFD_CLOEXEC), "create", "a memory file");
}

std::string read_capture_file(const Fd& file) {
  constexpr std::uint64_t kMaxOutputBytes = std::uint64_t{1} << 30;
  lseek(file.get(), 0, SEEK_SET);
  return read_all(file, "a program's output", kMaxOutputBytes);
}

}  // namespace

ProgramResult run_program(const Program& program) {
  const std::string& name = program.command.at(0);
  const auto path = name.starts_with('/') ? Path(name) : find_program(name);
  if (!path)
    throw make_setup_error("program.missing", fmt::format("{} is not installed", name),
                           "install it, or put it on PATH");
  const Fd input = make_memory_file(program.input);
  const Fd output = make_capture_file();
  const Fd errors = make_capture_file();
  Subprocess child({.program = *path,
                    .arguments = {program.command.begin() + 1, program.command.end()},
                    .environment = program.environment,
                    .stdin_fd = input.get(),
                    .stdout_fd = output.get(),
                    .stderr_fd = errors.get(),
                    .directory = program.directory});
  if (!wait_readable(child.get_pidfd(), static_cast<int>(program.timeout_seconds * 1000)))
    throw make_retryable_error("program.timeout",
                               fmt::format("{} did not finish in {:g} s", name, program.timeout_seconds),
                               "run the command again");
  return {.exit_code = child.wait(),
          .stdout_text = read_capture_file(output),
          .stderr_text = read_capture_file(errors)};
}

std::vector<std::string> inherit_variables(std::initializer_list<const char*> names) {
  std::vector<std::string> variables;
  for (const auto* name : names) {
    if (const auto value = get_environment_variable(name))
      variables.push_back(fmt::format("{}={}", name, *value));
  }
  return variables;
}

}  // namespace referee::system
