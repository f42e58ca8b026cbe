#include "system/git/transport.hpp"

#include <algorithm>

#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/fs/file.hpp"

namespace referee::system {

std::vector<std::string> GitRemote::make_environment() const {
  std::vector<std::pair<std::string, std::string>> settings{{"core.hooksPath", "/dev/null"},
                                                            {"gc.autoDetach", "false"},
                                                            {"fetch.unpackLimit", "1"},
                                                            {"http.lowSpeedLimit", "1"},
                                                            {"http.lowSpeedTime", "600"}};
  if (!token.empty()) {
    // Git would send the header to the target of a redirect.
    settings.emplace_back("http.followRedirects", "false");
    settings.emplace_back(fmt::format("http.{}.extraheader", url),
                          "Authorization: Basic " + to_base64("x-access-token:" + token));
  }
  if (const auto file = get_environment_variable("SSL_CERT_FILE"))
    settings.emplace_back("http.sslCAInfo", *file);

  auto variables = inherit_variables({"PATH", "https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY"});
  const std::string_view network_protocol = is_loopback_url(url) ? "http" : "https";
  variables.insert(variables.end(),
                   {"LC_ALL=C", "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
                    "GIT_NO_REPLACE_OBJECTS=1", "GIT_TERMINAL_PROMPT=0",
                    fmt::format("GIT_ALLOW_PROTOCOL={}", url.starts_with('/') ? "file" : network_protocol),
                    fmt::format("GIT_CONFIG_COUNT={}", settings.size())});
  for (std::size_t i = 0; i < settings.size(); ++i) {
    variables.push_back(fmt::format("GIT_CONFIG_KEY_{}={}", i, settings[i].first));
    variables.push_back(fmt::format("GIT_CONFIG_VALUE_{}={}", i, settings[i].second));
  }
  return variables;
}

void throw_if_disk_full(std::string_view error_message) {
  for (const int cause : {ENOSPC, EDQUOT}) {
    if (!error_message.contains(std::generic_category().message(cause))) continue;
    errno = cause;
    throw make_os_error("write", "to a Git repository").with_evidence(std::string(trim(error_message)));
  }
}

std::string run_git(const Path& directory, const GitRemote& remote, const std::vector<std::string>& arguments,
                    std::string_view objects) {
  Program git{
      .command = {"git"}, .environment = remote.make_environment(), .directory = directory, .input = objects};
  // Otherwise the server would omit objects that are reachable from a commit that the client has.
  if (!objects.empty()) git.command.insert(git.command.end(), {"-c", "fetch.negotiationAlgorithm=noop"});
  git.command.append_range(arguments);
  ProgramResult result = run_program(git);
  if (result.exit_code == 0) return std::move(result.stdout_text);

  throw_if_disk_full(truncate_utf8(result.stderr_text, 1000));
  constexpr auto kRejectionMessages =
      std::to_array<std::string_view>({"could not read Username", "error: 403", "not found", "not our ref",
                                       "rejected]", "not allowed", "unadvertised object"});
  const std::string summary = fmt::format("git {} failed for {}", arguments.at(0), remote.url);
  const bool is_rejected = std::ranges::any_of(
      kRejectionMessages, [&](auto message) { return result.stderr_text.contains(message); });
  Error error =
      is_rejected
          ? make_setup_error("git.refused", summary,
                             "check that the repository and commit exist, and the token's access to them")
          : make_retryable_error("git.unavailable", summary, "run the command again");
  throw std::move(error).with_evidence(truncate_utf8(trim(result.stderr_text), 1000));
}

void configure_promisor_remote(const Path& git_directory, const GitRemote& remote) {
  const std::string quoted = replace_all(replace_all(remote.url, "\\", "\\\\"), "\"", "\\\"");
  publish_file(
      git_directory / "config",
      fmt::format("[core]\nrepositoryformatversion = 0\nbare = {}\n"
                  "[remote \"origin\"]\nurl = \"{}\"\npromisor = true\npartialclonefilter = blob:none\n",
                  git_directory.filename() != ".git", quoted));
}

}  // namespace referee::system
