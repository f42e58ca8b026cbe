#include "validator.hpp"

#include "core/base/text.hpp"
#include "system/process/program.hpp"

namespace referee::registry {

void run_database_validator(const Registry& registry, const Database& database,
                            const RegistrationAttempt& attempt, const FileMap& files,
                            const provenance::Stage& stage) {
  const auto& validator = registry.get_profile().validator;
  if (!validator || validator->empty() || !database.find_file(validator->back())) return;
  const system::GitRemote remote = registry.get_forge().get_remote(Repo::database);
  const TemporaryDirectory temporary_directory = stage.make_temporary_directory();
  const Path checkout = absolute(temporary_directory.get_path()) / "database";
  const system::GitRepository repository = [&] {
    system::GitRepository::create(checkout / ".git");
    system::configure_promisor_remote(checkout / ".git", remote);
    publish_file(
        checkout / ".git/objects/info/alternates",
        (registry.get_forge().fetch_commit(Repo::database, database.commit).get_path() / "objects").native());
    return system::GitRepository(checkout);
  }();
  const CommitId head =
      repository.create_commit(database.commit, repository.store(files), attempt.get_commit_subject(),
                               attempt.registered_at, registry.get_profile().committer);

  std::string patterns = "/*\n";
  for (const auto directory : kEntryDirectories) patterns += fmt::format("!/{}/\n", directory);
  for (const auto& path : get_keys(files)) {
    const auto parts = split(path, '/');
    const std::string pattern = parts[0] == "renders" || parts[0] == "evidence"
                                    ? fmt::format("/{}/{}/\n", parts[0], parts[1])
                                    : "/" + path + "\n";
    if (!patterns.ends_with(pattern)) patterns += pattern;
  }
  create_directories(checkout / ".git/info");
  publish_file(checkout / ".git/info/sparse-checkout", patterns);
  system::run_git(checkout, remote, {"config", "core.sparseCheckout", "true"});
  system::run_git(checkout, remote, {"checkout", "--quiet", "--detach", head.str()});

  // It gets Git's credential, to read the few earlier files that it compares with, and no other.
  system::Program program{
      .command = *validator, .environment = remote.make_environment(), .directory = checkout};
  std::ranges::copy(system::inherit_variables({"HOME", "PYTHONPATH"}),
                    std::back_inserter(program.environment));
  program.environment.insert(program.environment.end(), {"PYTHONDONTWRITEBYTECODE=1", "PYTHONUTF8=1"});
  program.command.insert(program.command.end(), {"--since", database.commit.str()});
  // The validator also exits 0 after falling back to a full check, so --sparse-paths first confirms that the
  // change is a single append.
  system::Program classify = program;
  classify.command.insert(classify.command.end(),
                          {"--sparse-paths", absolute(temporary_directory.get_path()) / "paths"});
  for (const system::Program& invocation : {classify, program}) {
    const system::ProgramResult result = system::run_program(invocation);
    if (result.exit_code == 0) continue;
    throw make_setup_error(
        "registration.invalid",
        fmt::format("the database's {} exited with status {}", validator->back(), result.exit_code),
        "correct what it says; nothing was published")
        .with_evidence(registry.get_profile().secrets.redact_secrets(
            system::get_last_lines(result.stdout_text + result.stderr_text, 20)));
  }
}

}  // namespace referee::registry
