#include <sys/stat.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/cli/tool.hpp"
#include "core/json/document.hpp"
#include "core/regex/regex.hpp"
#include "registry/forge/forge.hpp"
#include "registry/signer/signer.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "init",
    .summary = "Make a registry: bare Git repositories for state, database, policy and archive.",
    .example = "referee init my-registry --prefix JOURNAL",
    .options = {{"DIR", "", "A new or empty directory", true},
                {"--prefix", "WORD", "What its identifiers start with (default: REFEREE)"},
                {"--github", "OWNER",
                 "Make them ready to push to GitHub under that owner, with a profile and workflows"},
                {"--referee", "OWNER/NAME@REF",
                 "Where the workflows get referee (default: OWNER/referee, at this build's commit)"}},
};

SafeName parse_prefix(const std::string& prefix) {
  const auto is_capital_or_digit = [](char c) { return is_digit(c) || (c >= 'A' && c <= 'Z'); };
  if (prefix.empty() || prefix.size() > 24 || !std::ranges::all_of(prefix, is_capital_or_digit)) {
    throw make_setup_error("usage.bad_value", fmt::format("--prefix cannot be `{}`", prefix),
                           "give up to 24 capital letters and digits");
  }
  return SafeName(prefix);
}

constexpr std::array<std::string_view, 4> kRepositories{"state", "database", "policy", "archive"};

std::string get_github_name(const std::string& owner, const SafeName& prefix, std::string_view repository) {
  return fmt::format("{}/{}-{}", owner, to_lower(prefix.str()), repository);
}

Json make_github_profile(const std::string& owner, const SafeName& prefix) {
  if (!Regex("^[A-Za-z0-9][A-Za-z0-9-]{0,38}$").search(owner))
    throw make_setup_error("usage.bad_value", fmt::format("--github cannot be `{}`", owner),
                           "give the name of a user or an organization");
  Json repositories;
  for (const auto name : kRepositories) repositories.set(name, get_github_name(owner, prefix, name));
  return Json::make_object({{"extends", "github"}, {"prefix", prefix}, {"repositories", repositories}});
}

void add_workflows(const Args& args, std::string_view repository, FileMap& files) {
  const std::string origin =
      args.find("--referee")
          .value_or(fmt::format("{}/referee@{}", args.get_string("--github"),
                                Regex("[0-9a-f]{40}").search(get_build_id()).value_or(kMainBranch)));
  if (!Regex(R"(^[\w.-]+/[\w.-]+@[\w./-]+$)").search(origin))
    throw make_setup_error("usage.bad_value", fmt::format("--referee cannot be `{}`", origin),
                           "give OWNER/NAME@REF");
  for (const auto& [name, text] :
       read_files(Directory(get_product_root() / "pipelines/workflows" / repository), {}))
    files[".github/workflows/" + name] = replace_all(text, "OWNER/referee/pipelines/action@REF",
                                                     replace_all(origin, "@", "/pipelines/action@"));
}

void write_key_pair(const Path& directory, const provenance::SigningKey& key) {
  publish_file(directory / kPublicKeyFile, key.get_public_key().to_pem());
  const mode_t previous_mask = umask(S_IRWXG | S_IRWXO);
  publish_file(directory / kSigningKeyFile, key.to_pem(), Durability::power_loss);
  umask(previous_mask);
}

void print_push_instructions(const Path& directory, const std::string& owner, const SafeName& prefix) {
  log_message(
      "init: make these empty repositories on GitHub, and push. docs/actions.md lists their settings and "
      "secrets.");
  for (const auto name : kRepositories) {
    const std::string github_name = get_github_name(owner, prefix, name);
    log_message(
        fmt::format("  gh repo create {} --{}", github_name, name == "archive" ? "public" : "private"));
    if (name != "archive")
      log_message(fmt::format("  git -C {} push https://github.com/{} main",
                              quote_command(std::array{(directory / fmt::format("{}.git", name)).native()}),
                              github_name));
  }
  log_message(fmt::format("  gh secret set REFEREE_SIGNING_KEY -R {} <{}",
                          get_github_name(owner, prefix, "state"),
                          quote_command(std::array{(directory / kSigningKeyFile).native()})));
}

ExitCode run(const Args& args) {
  const Path policy_directory = get_product_root() / "policies";
  auto profile = load_profile(policy_directory / "profiles/local.json");
  if (const auto prefix = args.find("--prefix")) profile.prefix = parse_prefix(*prefix);
  const Path directory = args.get_string("DIR");
  if (exists(directory) && (!is_directory(directory) || !std::filesystem::is_empty(directory))) {
    throw make_setup_error("registry.not_empty",
                           fmt::format("{} already exists and is not an empty directory", directory.native()),
                           "name a new directory");
  }

  FileMap state{{"README.md", "Submissions and their reviews. This repository is private.\n"}};
  FileMap database = read_files(Directory(policy_directory / "database"), {});
  const auto owner = args.find("--github");
  if (!owner && args.has_option("--referee"))
    throw make_setup_error("usage.invalid", "--referee is for the workflows of --github",
                           "give both, or neither");
  Json settings = owner ? make_github_profile(*owner, profile.prefix) : to_json(profile);
  const provenance::SigningKey key = provenance::SigningKey::generate();
  set_field(settings, &Profile::signing_key_id, key.get_public_key().get_id());
  database[std::string(kPublicKeyFile)] = key.get_public_key().to_pem();
  if (owner) {
    state[std::string(Profile::kFile)] = write_json(settings, JsonLayout::state_file);
    add_workflows(args, "state", state);
    add_workflows(args, "database", database);
  }

  create_directories(directory);
  try {
    create_local_forge(profile, directory, state, read_files(Directory(policy_directory / "review"), {}),
                       database);
    write_key_pair(directory, key);
    // Written last, since it is what makes the directory a registry.
    publish_file(directory / Profile::kFile, write_json(settings, JsonLayout::state_file),
                 Durability::power_loss);
  } catch (const std::exception&) {
    // Otherwise a retry would fail because the directory is not empty.
    for (const auto& entry : std::filesystem::directory_iterator(directory)) remove_tree(entry.path());
    throw;
  }
  if (owner) print_push_instructions(directory, *owner, profile.prefix);
  const std::string name = canonical(directory);
  log_message("init: to use it, give --registry or run: export REFEREE_REGISTRY=" +
              quote_command(std::array{name}));
  args.print_result(Json::make_object({{"registry", name}, {"prefix", profile.prefix}}), name + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
