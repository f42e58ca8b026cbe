#include "registry/metadata_repair/preflight.hpp"

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "registry/entry/proof_source.hpp"
#include "registry/forge/sources.hpp"
#include "system/sandbox/policy.hpp"

namespace referee::registry {
namespace {

constexpr std::string_view kVerifierScript = "scripts/verify_submission.py";
constexpr std::string_view kExporterRepository = "leanprover/lean4export";

Error make_preflight_setup_error(std::string summary, std::string next_action) {
  return make_setup_error("preflight.not_set_up", std::move(summary), std::move(next_action));
}

bool is_within(const Path& inner, const Path& outer) {
  return (inner / "").native().starts_with((outer / "").native());
}

// The verifier expects the label from its submission form, and the state stores the short name.
std::string find_relationship_label(const Path& verifier, const Submission& submission) {
  const std::string contract = read_file(verifier / "scripts/submission_contract.py", kMaxDocumentBytes);
  const SafeName name(submission.authorization->relationship);
  const auto label =
      Regex(fmt::format(R"re(AUTHORIZATION_RELATIONSHIPS\s*=\s*\{{[^}}]*?"\K[^"\n]+(?=":\s*"{}"))re", name))
          .search(contract);
  if (label) return std::string(*label);
  throw make_setup_error("preflight.unknown_relationship",
                         fmt::format("the verifier knows no relationship `{}`", name), "update its checkout");
}

system::GitRepository open_mirror(const Path& mirrors, std::string_view repository) {
  const Path path = mirrors / fmt::format("{}.git", repository);
  create_directories(path.parent_path());
  return exists(path) ? system::GitRepository(path) : system::GitRepository::create(path);
}

// Returns nullopt if formalization.yaml is unreadable or names no such source. The verifier reports either.
std::optional<SourceRef> find_substantive_source(const Submission& submission,
                                                 const system::GitRepository& objects,
                                                 const CommitId& commit) {
  const RequestedPaths& requested = *submission.requested_paths;
  const auto path = normalize_relative_path(requested.formalization_metadata_path.empty()
                                                ? "./" + requested.project_path + "/formalization.yaml"
                                                : requested.formalization_metadata_path);
  const auto blob = path ? objects.find_blob(commit, *path) : std::nullopt;
  if (!blob) return std::nullopt;
  try {
    const auto target = parse_proof_metadata(objects.read_blob(*blob), "formalization.yaml")
                            .repository.substantive_formalization;
    const auto name =
        Regex(R"(^\s*(?:https://github\.com/)?\K[\w.-]+/[\w.-]+?(?=(?:\.git)?/?\s*$))").search(target.id);
    if (!name || !is_github_name(*name)) return std::nullopt;
    return SourceRef{.repository = std::string(*name), .commit = CommitId(to_lower(trim(target.revision)))};
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

Preflight::Preflight(const Registry& registry) : registry_(registry) {
  const llm::VariableNames& variables = registry.get_profile().variables;
  const auto checkout = llm::read_variable(variables, "preflight_checkout");
  const auto head = checkout && exists(Path(*checkout) / ".git")
                        ? system::GitRepository(*checkout).resolve_commit("HEAD")
                        : std::nullopt;
  if (!checkout || !head ||
      !system::GitRepository(*checkout).find_blob(*head, RelativePath(kVerifierScript))) {
    const auto name = variables.find("preflight_checkout");
    throw make_preflight_setup_error(
        fmt::format("there is no Git checkout with the verifier's {}", kVerifierScript),
        fmt::format("clone the verifier and export {}=DIRECTORY",
                    name == variables.end() ? "its variable" : name->second));
  }
  checkout_ = std::filesystem::canonical(*checkout);
  verifier_commit_ = *head;
  job_.limits = {.timeout_seconds = 1800};
  job_.directory = "/verifier";
  // GIT_ALLOW_PROTOCOL overrides the verifier's own `protocol.file.allow=never`.
  job_.environment = {{"BUNDLE_GEMFILE", "/verifier/Gemfile"},
                      {"GIT_ALLOW_PROTOCOL", "file"},
                      {"GIT_CONFIG_COUNT", "1"},
                      {"GIT_CONFIG_KEY_0", "url.file:///work/mirrors/.insteadOf"},
                      {"GIT_CONFIG_VALUE_0", "https://github.com/"}};
  find_interpreters();
}

void Preflight::mount_directory(const Path& directory) {
  if (!is_directory(directory)) return;
  const Path real_path = canonical(directory);
  for (const auto& system_path : system::get_sandbox_policy().system_paths) {
    if (is_within(real_path, system_path) && is_within(directory, system_path)) return;
  }
  std::vector<Path> private_paths{std::filesystem::temp_directory_path(), checkout_};
  for (const auto* name : {"HOME", "RUNNER_TEMP", "GITHUB_WORKSPACE"}) {
    if (const auto value = get_environment_variable(name))
      private_paths.push_back(std::filesystem::weakly_canonical(*value));
  }
  for (const auto& private_path : private_paths) {
    if (is_within(private_path, real_path))
      throw make_preflight_setup_error(fmt::format("mounting {} for the preflight would expose {}",
                                                   real_path.native(), private_path.native()),
                                       "install Python, Ruby and the gems in separate directories");
  }
  job_.mounts.push_back({real_path, directory});
}

void Preflight::find_interpreters() {
  const auto bundle = find_program("bundle");
  if (!bundle || !find_program("python3"))
    throw make_preflight_setup_error(
        "the verifier needs `python3` and `bundle` on PATH",
        "sudo apt-get install python3-yaml ruby-bundler, then run `bundle install` in its checkout");
  bundle_ = canonical(*bundle);
  // Ask Python for its paths, because `python3` may be a shim or a virtual environment.
  const system::ProgramResult python = system::run_program(
      {.command = {"python3", "-I", "-c",
                   "import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep='\\n')"},
       .environment =
           system::inherit_variables({"PATH", "HOME", "LD_LIBRARY_PATH", "PYENV_ROOT", "PYENV_VERSION"}),
       .directory = "/"});
  const auto python_paths = split(trim(python.stdout_text), '\n');
  if (python.exit_code != 0 || python_paths.size() != 3)
    throw make_preflight_setup_error(
        fmt::format("`python3` exited with status {} or did not print its paths", python.exit_code),
        "repair its installation")
        .with_evidence(system::get_last_lines(python.stderr_text, 5));
  python_ = python_paths[0];
  for (const auto& directory : {Path(python_paths[1]), Path(python_paths[2]),
                                bundle_.parent_path().parent_path(), Path("/var/lib/gems")})
    mount_directory(directory);
  job_.environment["PATH"] =
      fmt::format("{}:{}:/usr/bin:/bin", python_.parent_path().native(), bundle_.parent_path().native());

  // By exact name: other BUNDLE_ variables hold credentials, as may the checkout's .bundle/config.
  for (const auto* name : {"GEM_HOME", "GEM_PATH", "BUNDLE_PATH"}) {
    const auto value = get_environment_variable(name);
    if (!value) continue;
    job_.environment[name] = *value;
    for (const auto directory : split(*value, ':')) {
      if (directory.starts_with('/')) mount_directory(directory);
    }
  }
  if (const Path vendored = checkout_ / "vendor/bundle";
      is_directory(vendored) && !get_environment_variable("BUNDLE_PATH").value_or("").starts_with('/')) {
    mount_directory(vendored);
    job_.environment["BUNDLE_PATH"] = vendored;
  }
}

void Preflight::mirror_dependencies(const Path& mirrors, const Submission& submission,
                                    const system::GitRepository& objects, const CommitId& commit) const {
  const Profile& profile = registry_.get_profile();
  const system::GitRemote releases = get_source_remote(profile, std::string(kExporterRepository));
  system::run_git(open_mirror(mirrors, kExporterRepository).get_path(), releases,
                  {"fetch", "--quiet", "--depth=1", releases.url, "refs/tags/*:refs/tags/*"});
  const auto substantive = find_substantive_source(submission, objects, commit);
  if (!substantive) return;
  try {
    fetch_remote_commit(open_mirror(mirrors, substantive->repository),
                        get_source_remote(profile, substantive->repository), substantive->commit,
                        FetchDepth::shallow);
  } catch (const Error& error) {
    // The verifier reports the missing commit itself.
    if (error.code != "git.refused") throw;
  }
}

JsonDocument<VerifierOutcome> Preflight::run_verifier(const Submission& submission,
                                                      const system::GitRepository& objects,
                                                      const std::string& repository,
                                                      const CommitId& commit) const {
  const Path cache = prepare_cache_directory(registry_.get_cache_directory());
  const TemporaryDirectory verifier(cache);
  const TemporaryDirectory work(cache);
  // Only what is committed: .git/config may hold the credential that the checkout was made with.
  static_cast<void>(
      system::GitRepository(checkout_).check_out(verifier_commit_, Directory(verifier.get_path()), {}));
  fetch_remote_commit(open_mirror(work.get_path() / "mirrors", repository), {.url = objects.get_path()},
                      commit, FetchDepth::shallow);
  mirror_dependencies(work.get_path() / "mirrors", submission, objects, commit);

  Json options = submission.requested_paths.select(&RequestedPaths::project_path,
                                                   &RequestedPaths::comparator_config_path,
                                                   &RequestedPaths::formalization_metadata_path);
  options.set("authorization_relationship", find_relationship_label(verifier.get_path(), submission));
  options.set("authorization_evidence", submission.authorization->evidence);
  const Json inputs = Json::make_object({{"repository", repository},
                                         {"commit", commit},
                                         {"request_id", submission.id},
                                         {"mode", "preflight"},
                                         {"options", write_json(options, JsonLayout::line)}});
  system::SandboxJob job = job_;
  job.command = {python_,
                 std::string(kVerifierScript),
                 "prepare",
                 "--event",
                 "/event.json",
                 "--work-dir",
                 "/work/preflight",
                 "--output",
                 "/work/report.json",
                 "--licensee",
                 bundle_};
  job.files["/event.json"] = write_json(Json::make_object({{"inputs", inputs}}));
  // Bundler rewrites its lock file in place.
  job.mounts.insert(job.mounts.end(),
                    {{verifier.get_path(), "/verifier", true}, {work.get_path(), "/work", true}});
  const system::SandboxResult result = system::run_sandboxed(job);
  const Fd report = Directory(work.get_path()).try_open_file(RelativePath("report.json"));
  if (result.termination_reason == system::TerminationReason::exited && report)
    return parse_record<JsonDocument<VerifierOutcome>>(
        read_all(report, "the preflight's report", kMaxDocumentBytes), "the preflight's report");
  throw make_retryable_error(
      "preflight.unfinished",
      fmt::format("the preflight {} and left no report", result.describe_termination(job.limits)),
      "referee doctor")
      .with_evidence(system::get_last_lines(result.stderr_text, 10));
}

bool has_passed_preflight(const VerifierOutcome& report) {
  return report.status == "pending" && report.stage == "prepared";
}

}  // namespace referee::registry
