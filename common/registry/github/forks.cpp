#include "registry/github/forks.hpp"

#include "core/base/text.hpp"
#include "core/cli/tool.hpp"
#include "core/hash/sha256.hpp"

namespace referee::registry {
namespace {

struct ActionsPermissions {
  std::optional<bool> enabled;
  REFEREE_RECORD(JsonField("enabled", enabled))
};

}  // namespace

Error make_unsafe_fork_error(std::string summary, std::string next_action) {
  return make_setup_error("archive.unsafe", std::move(summary), std::move(next_action));
}

Error make_not_ready_error(const std::string& operation) {
  return make_retryable_error("archive.not_ready", fmt::format("GitHub has not finished {}", operation),
                              "run the command again in a few minutes");
}

std::string make_fork_name(const std::string& network_root) {
  return fmt::format("{:.86}--{:.12}", replace_all(network_root, "/", "--"),
                     compute_sha256(to_lower(network_root)).str());
}

const GitHubRepository& GitHubForks::get_repository(const std::string& name) {
  if (!repositories_.contains(name)) {
    auto repository = api_.fetch_resource<GitHubRepository>("/repos/" + name);
    if (!is_github_name(repository.full_name) || !is_github_name(repository.get_network_root()))
      throw make_not_ready_error("describing " + name);
    repositories_[name] = std::move(repository);
  }
  return repositories_.at(name);
}

std::string GitHubForks::get_network_root(const std::string& name) {
  return get_repository(name).get_network_root();
}

GitHubForks::Fork GitHubForks::find_or_create_fork(const std::string& source, const std::string& fork) {
  const std::string path = "/repos/" + fork;
  auto found = api_.find_resource<GitHubRepository>(path);
  const bool is_new = !found;
  if (is_new) {
    const auto owner_and_name = split(fork, '/');
    api_.require_success("POST", fmt::format("/repos/{}/forks", get_repository(source).full_name),
                         Json::make_object({{"organization", owner_and_name[0]},
                                            {"name", owner_and_name[1]},
                                            {"default_branch_only", false}}));
    if (!api_.wait_until([&] { return (found = api_.find_resource<GitHubRepository>(path)).has_value(); }))
      throw make_not_ready_error("creating the fork " + fork);
  }
  const GitHubRepository repository = found.value_or(GitHubRepository{});
  if (to_lower(repository.get_network_root()) != to_lower(get_network_root(source)))
    throw make_unsafe_fork_error(fmt::format("{} is not in the network of {}", fork, source),
                                 "find out who created it");
  return {repository, is_new};
}

void GitHubForks::require_actions_disabled(const std::string& name, bool may_be_unreadable) {
  const ApiResponse response = api_.send_request("GET", fmt::format("/repos/{}/actions/permissions", name));
  if (response.status == 403 && may_be_unreadable)
    return log_message(fmt::format(
        "warning: the Actions setting of {} cannot be read, since the account no longer administers it",
        name));
  if (!response.is_success() || read_lenient<ActionsPermissions>(response.parse_body()).enabled != false) {
    throw make_unsafe_fork_error(fmt::format("GitHub Actions is not shown to be off in {}", name),
                                 "turn it off for the whole organization, and use a token that may read that "
                                 "setting; nothing was pushed");
  }
}

}  // namespace referee::registry
