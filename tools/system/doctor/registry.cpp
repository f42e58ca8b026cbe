#include <unistd.h>

#include "core/base/text.hpp"
#include "diagnostic_report.hpp"
#include "registry/github_forge/github_archive.hpp"
#include "registry/metadata_repair/preflight.hpp"
#include "registry/signer/signer.hpp"
#include "registry/state/queue.hpp"
#include "registry/zulip/zulip.hpp"

namespace referee {
namespace {

void require_healthy(bool is_healthy, std::string summary, std::string next_action) {
  if (!is_healthy) throw make_setup_error("doctor.missing", std::move(summary), std::move(next_action));
}

std::string check_repository_access(const registry::Registry& registry, registry::Repo repo,
                                    const std::string& name) {
  const registry::Profile& profile = registry.get_profile();
  require_healthy(
      registry.get_forge().resolve_ref(repo, registry::get_branch_ref(registry::kMainBranch)).has_value(),
      name + " has no main branch", "push or restore it");
  const system::GitRemote remote = registry.get_forge().get_remote(repo);
  if (profile.forge == registry::ForgeKind::local) {
    require_healthy(access((remote.url + "/objects").c_str(), W_OK) == 0,
                    "this account cannot write to " + name, "run as the registry's owner");
    return "can be read and written";
  }
  const auto settings =
      registry::GitHubApi(profile, "token").fetch_resource<registry::GitHubRepository>("/repos/" + name);
  // A database in Palomar's format contains the private scores.
  if (repo == registry::Repo::state || profile.format == registry::FormatKind::palomar)
    require_healthy(settings.visibility == "private",
                    fmt::format("{} is not private: its visibility is `{}`", name, settings.visibility),
                    "make it private in its settings");
  require_healthy(settings.permissions.push.value_or(true), "the token cannot write to " + name,
                  "give it write access to contents and pull requests");
  system::run_git("/", remote,
                  {"ls-remote", "--quiet", remote.url, registry::get_branch_ref(registry::kMainBranch)});
  return fmt::format("{} is {}, and both the API and Git read it", name, settings.visibility);
}

std::string describe_token_owner(const registry::Profile& profile, const std::string& purpose) {
  return "the token is that of " +
         registry::GitHubApi(profile, purpose).fetch_resource<registry::GitHubUser>("/user").login;
}

// Only a classic token reports its scopes, so any other token passes.
void require_workflow_scope(const registry::Profile& profile, const std::string& purpose) {
  const auto scopes = system::find_unique_header(
      registry::GitHubApi(profile, purpose).send_request("GET", "/user").headers, "x-oauth-scopes");
  require_healthy(!scopes || scopes->contains("workflow"),
                  fmt::format("{} cannot push a source that contains workflows: its scopes are `{}`",
                              profile.variables.at(purpose), scopes.value_or("")),
                  "give it the `workflow` scope");
}

std::string check_signing_key(const registry::Registry& registry) {
  using std::filesystem::perms;
  const auto key = registry::load_signing_key(registry.get_profile());
  if (!key)
    throw make_setup_error("doctor.missing",
                           "reviews and records are not signed, because the profile has no signing key",
                           "add a key, as docs/security.md shows");
  const Path private_key_path = registry.get_profile().file.parent_path() / registry::kSigningKeyFile;
  require_healthy(!exists(private_key_path) || (std::filesystem::status(private_key_path).permissions() &
                                                perms::others_read) == perms::none,
                  fmt::format("any account can read {}", registry::kSigningKeyFile), "chmod 600 it");
  const std::string pem = key->get_public_key().to_pem();
  const Path public_key_path = private_key_path.parent_path() / registry::kPublicKeyFile;
  require_healthy(registry.open_database().find_file(std::string(registry::kPublicKeyFile)) == pem &&
                      (!exists(public_key_path) || read_file(public_key_path, kMaxDocumentBytes) == pem),
                  fmt::format("{}, in the database or beside the profile, is not the signing key's",
                              registry::kPublicKeyFile),
                  "put what `openssl pkey -pubout -in signing-key.pem` prints in both");
  return fmt::format("with the key {:.16}", key->get_public_key().get_id().str());
}

void check_github(DiagnosticReport& report, const registry::Profile& profile) {
  const auto check_workflow_runs = [&](const std::string& repository, const std::string& workflow) {
    require_healthy(registry::GitHubApi(profile, "token")
                        .send_request("GET", fmt::format("/repos/{}/actions/workflows/{}/runs?per_page=1",
                                                         repository, workflow))
                        .is_success(),
                    fmt::format("the runs of {} in {} cannot be read", workflow, repository),
                    "add that workflow, and let the token read Actions there");
    return fmt::format("the runs of {} can be read", workflow);
  };
  report.run_check("validation", true, [&] {
    return check_workflow_runs(profile.repositories.database, profile.github.validate_workflow);
  });
  if (const auto& repository = profile.repositories.submission)
    report.run_check("verification", true,
                     [&] { return check_workflow_runs(*repository, profile.github.verify_workflow); });
  report.run_check("archive", true, [&] {
    registry::GitHubArchive archive(profile);
    std::string detail = "the token is that of " + archive.get_account();
    if (profile.repositories.archive)
      detail += ", and Actions is off in " + archive.get_archive_name({.is_stored = true}, false);
    return detail;
  });
  if (profile.format == registry::FormatKind::native) {
    report.run_check("scopes", true, [&] {
      for (const auto* purpose : {"token", "archive_token"}) require_workflow_scope(profile, purpose);
      return "no token reports a missing `workflow` scope";
    });
  }
  report.run_check("writes", false, [&] {
    profile.require_writes_allowed();
    return "allowed";
  });
  report.run_check("self-dispatch", false, [&] {
    static_cast<void>(registry::GitHubApi(profile, "dispatch_token").get_token());
    return "its token is set";
  });
}

}  // namespace

void check_registry(DiagnosticReport& report, const registry::Registry& registry) {
  const registry::Profile& profile = registry.get_profile();
  report.run_check("state", true, [&] {
    return check_repository_access(registry, registry::Repo::state, profile.repositories.state);
  });
  report.run_check("database", true, [&] {
    return check_repository_access(registry, registry::Repo::database, profile.repositories.database);
  });
  report.run_check("policy", true,
                   [&] { return fmt::format("main is at {:.12}", registry.resolve_policy("main").str()); });
  report.run_check("queue", true, [&] {
    const registry::Queue queue = registry::read_queue(registry);
    if (!queue.errors.empty()) throw Error(queue.errors.front());
    return format_count(queue.open.size(), "open submission");
  });
  if (profile.format == registry::FormatKind::native)
    report.run_check("signing", profile.signing_key_id.has_value(),
                     [&] { return check_signing_key(registry); });
  if (profile.forge == registry::ForgeKind::github) check_github(report, profile);
  if (const auto& validator = profile.validator; validator && !validator->empty()) {
    report.run_check("validator", true, [&] {
      require_healthy(find_program(validator->front()).has_value(),
                      fmt::format("there is no `{}` on PATH", validator->front()),
                      "install it, with the packages of the database's validator");
      return validator->front() + " is on PATH";
    });
  }
  if (profile.zulip)
    report.run_check("alerts", false,
                     [&] { return "they go to " + registry::ZulipClient(profile).get_url(); });
  if (!profile.github.repair_owner) return;
  report.run_check("repair token", false, [&] { return describe_token_owner(profile, "repair_token"); });
  report.run_check("repair preflight", false, [&] {
    return fmt::format("the verifier is at {:.12}",
                       registry::Preflight(registry).get_verifier_commit().str());
  });
}

}  // namespace referee
