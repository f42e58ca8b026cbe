#include "core/base/error.hpp"

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

namespace referee::inline core {

std::string_view get_owner_name(ErrorOwner owner) {
  constexpr std::array<std::string_view, 4> kNames{"submitter", "operator", "referee", "provider"};
  return kNames.at(static_cast<std::size_t>(owner));
}

Error::Error(ExitCode exit, ErrorOwner owner, std::string code, std::string summary, std::string next_action)
    : exit_code(exit),
      owner(owner),
      code(std::move(code)),
      summary(std::move(summary)),
      next_action(std::move(next_action)) {}

Error Error::with_evidence(std::string text) && {
  evidence = std::move(text);
  return std::move(*this);
}

Error make_input_error(std::string code, std::string summary, std::string next_action) {
  return {ExitCode::rejected, ErrorOwner::submitter, std::move(code), std::move(summary),
          std::move(next_action)};
}

Error make_setup_error(std::string code, std::string summary, std::string next_action) {
  return {ExitCode::rejected, ErrorOwner::operator_, std::move(code), std::move(summary),
          std::move(next_action)};
}

Error make_retryable_error(std::string code, std::string summary, std::string next_action) {
  return {ExitCode::retry, ErrorOwner::operator_, std::move(code), std::move(summary),
          std::move(next_action)};
}

Error make_internal_error(std::string summary) {
  return {ExitCode::fault, ErrorOwner::referee, "referee.internal", std::move(summary),
          "report this to referee's maintainers, with the command that you ran"};
}

Error make_os_error(std::string_view operation, std::string_view subject) {
  const int number = errno;
  std::string summary =
      fmt::format("cannot {} {}: {}", operation, subject, std::generic_category().message(number));
  switch (number) {
    case ENOSPC:
    case EDQUOT:
      return make_retryable_error("os.disk_full", summary,
                                  "free some disk space, then run the command again");
    case ENOMEM:
    case EMFILE:
    case ENFILE:
    case EAGAIN:
      return make_retryable_error("os.exhausted", summary,
                                  "run the command again when the machine is less busy");
    case ENOENT:
    case ENOTDIR: return make_setup_error("os.not_found", summary, "check the path");
    case EACCES:
    case EPERM:
    case EROFS: return make_setup_error("os.denied", summary, "check the permissions on that path");
    default: return make_setup_error("os.failed", summary, "correct the cause, then run the command again");
  }
}

}  // namespace referee::inline core
