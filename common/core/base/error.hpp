// The one error type and the exit codes that every tool shares.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

namespace referee::inline core {

enum class ExitCode : std::uint8_t { ok = 0, negative = 1, rejected = 2, fault = 70, retry = 75 };

// Who has to act before the command can succeed.
enum class ErrorOwner : std::uint8_t { submitter, operator_, referee, provider };
std::string_view get_owner_name(ErrorOwner owner);

class Error : public std::exception {
 public:
  Error(ExitCode exit, ErrorOwner owner, std::string code, std::string summary, std::string next_action);

  [[nodiscard]] Error with_evidence(std::string text) &&;
  [[nodiscard]] const char* what() const noexcept override { return summary.c_str(); }

  ExitCode exit_code;
  ErrorOwner owner;
  std::string code;  // stable and dotted; scripts may match on it
  std::string summary;
  std::string evidence;
  std::string next_action;
};

// Returns an error in the submitted material. The exit code is 2.
Error make_input_error(std::string code, std::string summary, std::string next_action);
// Returns an error in the command line, the machine, the packet or the registry. The exit code is 2.
Error make_setup_error(std::string code, std::string summary, std::string next_action);
// Returns a transient error, after which the same command may succeed. The exit code is 75.
Error make_retryable_error(std::string code, std::string summary, std::string next_action);
// Returns an error that indicates a bug in referee. The exit code is 70.
Error make_internal_error(std::string summary);
// Returns "cannot `operation` `subject`" with the text of errno, so call it directly after the failed system
// call.
Error make_os_error(std::string_view operation, std::string_view subject);

}  // namespace referee::inline core
