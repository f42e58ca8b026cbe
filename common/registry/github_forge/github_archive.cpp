#include "registry/github_forge/github_archive.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::registry {
namespace {

struct Rule {
  std::string type;
  Json parameters;
  REFEREE_RECORD(JsonField("type", type), JsonField("parameters", parameters))
};

struct Ruleset {
  std::string name;
  std::string target;
  std::string enforcement;
  Json bypass_actors;
  Json conditions;
  std::vector<JsonDocument<Rule>> rules;
  REFEREE_RECORD(JsonField("name", name), JsonField("target", target), JsonField("enforcement", enforcement),
                 JsonField("bypass_actors", bypass_actors), JsonField("conditions", conditions),
                 JsonField("rules", rules))
};

struct RulesetSummary {
  std::optional<std::int64_t> id;
  std::string name;
  REFEREE_RECORD(JsonField("id", id), JsonField("name", name))
};

Ruleset make_immutable_tags_ruleset(const Profile& profile) {
  const Json ref_name = Json::make_object(
      {{"include", Json::make_array({profile.get_tag_prefix() + "**/*"})}, {"exclude", Json::make_array()}});
  const Rule no_update{.type = "update",
                       .parameters = Json::make_object({{"update_allows_fetch_and_merge", false}})};
  JsonDocument<Rule> no_deletion;
  no_deletion.set(&Rule::type, "deletion");
  return {.name = profile.github.ruleset_name,
          .target = "tag",
          .enforcement = "active",
          .bypass_actors = Json::make_array(),
          .conditions = Json::make_object({{"ref_name", ref_name}}),
          .rules = {JsonDocument<Rule>(to_json(no_update)), no_deletion}};
}

// GitHub returns `bypass_actors` only to administrators, and omits a rule's parameters if they are the
// defaults.
bool matches_ruleset(const Ruleset& actual, const Ruleset& expected, bool is_admin) {
  const auto has_rule = [&](const JsonDocument<Rule>& expected_rule) {
    return std::ranges::any_of(actual.rules, [&](const JsonDocument<Rule>& rule) {
      return rule->type == expected_rule->type &&
             (rule->parameters.is_null() || rule->parameters == expected_rule->parameters);
    });
  };
  return actual.name == expected.name && actual.target == expected.target &&
         actual.enforcement == expected.enforcement && actual.conditions == expected.conditions &&
         actual.rules.size() == expected.rules.size() && std::ranges::all_of(expected.rules, has_rule) &&
         (actual.bypass_actors == expected.bypass_actors || (!is_admin && actual.bypass_actors.is_null()));
}

}  // namespace

bool GitHubArchive::is_forked(const Source& source) const {
  return profile_.github.archive_owner && !source.is_stored && is_github_name(source.ref.repository);
}

const std::string& GitHubArchive::get_account() {
  if (!account_.empty()) return account_;
  const auto user = api_.fetch_resource<GitHubUser>("/user");
  const auto& expected_login = profile_.github.archive_account;
  if (expected_login && (to_lower(user.login) != to_lower(*expected_login) || user.type != "User")) {
    throw make_setup_error(
        "archive.wrong_account",
        fmt::format("the archive token is {}'s, not that of the user {}", user.login, *expected_login),
        fmt::format("put that account's token in {}", profile_.variables.at("archive_token")));
  }
  if (profile_.github.archive_owner) api_.require_success("GET", "/orgs/" + *profile_.github.archive_owner);
  return account_ = user.login;
}

// Detects a misconfigured archive before a registration reserves an identifier.
void GitHubArchive::require_configured(const std::string& archive) try {
  forks_.require_actions_disabled(archive, false);
  api_.list_resources<RulesetSummary>(fmt::format("/repos/{}/rulesets?includes_parents=false", archive));
} catch (Error& error) {
  if (error.code == "github.refused")
    error.next_action = "make the archive public, or use a plan that gives private repositories rulesets";
  if (error.code == "github.refused" || error.code == "archive.unsafe") error.code = "archive.not_set_up";
  throw;
}

std::string GitHubArchive::get_archive_name(const Source& source, bool is_offline) {
  if (!is_forked(source)) {
    if (const auto& archive = profile_.repositories.archive) {
      // It only reads, since no lock is held yet.
      if (!is_offline) require_configured(*archive);
      return *archive;
    }
    throw make_input_error(
        "archive.none",
        fmt::format("this registry cannot archive {}, which is not on GitHub", source.ref.repository),
        "use only sources and dependencies that are");
  }
  if (!is_offline) get_account();
  const std::string root =
      is_offline ? source.ref.repository : forks_.get_network_root(source.ref.repository);
  return fmt::format("{}/{}", profile_.github.archive_owner.value_or(""), make_fork_name(root));
}

void GitHubArchive::require_ruleset(const std::string& name, bool is_admin) {
  const std::string path = fmt::format("/repos/{}/rulesets", name);
  const Ruleset expected = make_immutable_tags_ruleset(profile_);
  auto rulesets = api_.list_resources<RulesetSummary>(path + "?includes_parents=false");
  std::erase_if(rulesets, [&](const RulesetSummary& ruleset) { return ruleset.name != expected.name; });
  if (rulesets.size() > 1)
    throw make_unsafe_fork_error(fmt::format("{} has two rulesets called `{}`", name, expected.name),
                                 "remove one");
  if (rulesets.empty() && is_admin)
    rulesets.push_back(
        read_lenient<RulesetSummary>(api_.send_request("POST", path, to_json(expected)).parse_body()));

  if (!rulesets.empty()) {
    const std::string ruleset_path = fmt::format("{}/{}", path, rulesets.front().id.value_or(0));
    const auto is_correct = [&] {
      return matches_ruleset(api_.fetch_resource<Ruleset>(ruleset_path), expected, is_admin);
    };
    if (is_correct()) return;
    if (is_admin && api_.send_request("PUT", ruleset_path, to_json(expected)).is_success() && is_correct())
      return;
  }
  throw make_unsafe_fork_error(
      fmt::format("the tags of {} are not protected by the ruleset `{}`", name, expected.name),
      "make the archive's account an administrator of it for one run");
}

// Each step is idempotent, so the next run resumes one that was killed.
void GitHubArchive::prepare_fork(const std::string& source, const std::string& fork) {
  const std::string path = "/repos/" + fork;
  const auto [repository, is_new] = forks_.find_or_create_fork(source, fork);
  GitHubRepository::Permissions permissions = repository.permissions;
  const bool is_admin = permissions.admin.value_or(true);
  forks_.require_actions_disabled(fork, !is_new && !is_admin);
  require_ruleset(fork, is_admin);
  if (is_admin) {
    api_.require_success("DELETE", fmt::format("{}/collaborators/{}", path, get_account()));
    const auto has_lost_admin = [&] {
      permissions = api_.fetch_resource<GitHubRepository>(path).permissions;
      return !permissions.admin.value_or(true);
    };
    if (!api_.wait_until(has_lost_admin))
      throw make_unsafe_fork_error(fmt::format("{} still administers {}", get_account(), fork),
                                   "make it an ordinary member of the organization");
  }
  if (!permissions.push.value_or(false))
    throw make_unsafe_fork_error(fmt::format("{} cannot push to {}", get_account(), fork),
                                 "give the organization's members the Write role");
}

void GitHubArchive::prepare_archive(const Source& source, const std::string& archive) {
  get_account();
  if (prepared_archives_.contains(archive)) return;
  if (is_forked(source)) {
    prepare_fork(source.ref.repository, archive);
  } else {
    forks_.require_actions_disabled(archive, false);
    require_ruleset(archive, true);
  }
  prepared_archives_.insert(archive);
}

std::optional<CommitId> GitHubArchive::find_archived_commit(const ArchivedSource& archived) {
  const ApiResponse response =
      api_.send_request("GET", fmt::format("/repos/{}/git/ref/{}", archived.archive,
                                           archived.ref.substr(std::string_view("refs/").size())));
  // 409 is a repository with no objects yet.
  if (response.status == 404 || response.status == 409) return std::nullopt;
  // For an annotated tag this is the id of the tag object, which never equals the expected commit.
  return from_json<GitHubRef>(response.parse_body(), response.request_line).object.sha;
}

void GitHubArchive::archive_source(
    const Source& source, const ArchivedSource& archived,
    const std::function<system::GitRepository(const Source&, FetchDepth)>& fetch) {
  prepare_archive(source, archived.archive);
  Source current = source;
  if (is_forked(source)) current.ref.repository = forks_.get_repository(source.ref.repository).full_name;

  const system::GitRemote remote{fmt::format("{}/{}.git", profile_.github.git_url, archived.archive),
                                 api_.get_token()};
  std::optional<system::GitRepository> objects;
  // A fork usually has all of the history already.
  FetchDepth depth = is_forked(source) ? FetchDepth::shallow : FetchDepth::full;
  bool is_pushed = false;
  const auto is_archived = [&] {
    const auto found = find_archived_commit(archived);
    if (found && found != archived.commit) {
      throw make_setup_error(
          "registry.ref_conflict",
          fmt::format("{} of {} already points at another commit", archived.ref, archived.archive),
          "find out who created it; referee never replaces one");
    }
    return found && api_.find_resource<Json>(
                        fmt::format("/repos/{}/git/commits/{}", archived.archive, archived.commit));
  };
  const auto push_and_read_back = [&] {
    if (is_archived()) return true;
    if (is_pushed) return false;
    if (!objects) objects = fetch(current, depth);
    try {
      system::run_git(objects->get_path(), remote,
                      {"push", "--quiet", remote.url, fmt::format("{}:{}", archived.commit, archived.ref)});
    } catch (const Error& error) {
      if (error.evidence.contains("not found"))
        return false;  // a new fork's Git repository appears after a delay
      if (std::exchange(depth, FetchDepth::full) == FetchDepth::full || !error.evidence.contains("shallow"))
        throw;
      objects.reset();
      return false;
    }
    is_pushed = true;
    return is_archived();
  };
  if (!api_.wait_until(push_and_read_back))
    throw make_not_ready_error(fmt::format("storing {} in {}", archived.ref, archived.archive));
}

std::string GitHubArchive::star_repository(const std::string& name) {
  const std::string login = get_account();
  const std::string path = "/user/starred/" + forks_.get_repository(name).full_name;
  api_.require_success("PUT", path);
  if (!api_.find_resource<Json>(path)) throw make_not_ready_error("starring " + name);
  return login;
}

}  // namespace referee::registry
