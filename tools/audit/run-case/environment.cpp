#include "environment.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "system/sandbox/policy.hpp"

namespace referee::audit {
namespace {

// renv keeps its libraries in subdirectories by version and platform.
void find_r_libraries(const Path& directory, int depth, std::vector<std::string>& libraries) {
  std::error_code ignored_error;
  for (const auto& entry : std::filesystem::directory_iterator(directory, ignored_error)) {
    if (exists(entry.path() / "Meta/package.rds")) {
      if (!std::ranges::contains(libraries, directory.native())) libraries.push_back(directory);
    } else if (depth > 0 && entry.is_directory() && !entry.is_symlink()) {
      find_r_libraries(entry.path(), depth - 1, libraries);
    }
  }
}

// Mounts `env` at its host path, which is hard-coded in its programs.
void mount_environment(const Path& env, system::SandboxJob& job) {
  const auto mount_read_only = [&](const Path& directory) {
    if (!directory.native().starts_with("/usr/") && directory != "/usr")
      job.mounts.push_back({directory, directory});
  };
  mount_read_only(env);
  job.environment["PATH"] =
      fmt::format("{}/bin:{}", env.native(), system::get_sandbox_policy().environment.at("PATH"));
  if (exists(env / "conda-meta")) return;
  if (exists(env / "pyvenv.cfg")) {
    const std::string settings = read_file(env / "pyvenv.cfg", kMaxDocumentBytes);
    const Path base = Path(Regex(R"((?m)^home *= *\K/.*?(?=/bin/?$))").search(settings).value_or("/usr"));
    if (exists(base / "include") && exists(base / "bin/python3") && base != get_environment_variable("HOME"))
      mount_read_only(base);
    return;
  }
  std::vector<std::string> libraries;
  find_r_libraries(env, 5, libraries);
  if (libraries.empty())
    throw make_setup_error(
        "usage.bad_env",
        fmt::format("--env {} is no conda or virtual environment, and holds no R library", env.native()),
        "name the directory that has conda-meta, pyvenv.cfg or the R packages");
  job.environment["R_LIBS"] = join(libraries, ":");
  // renv links each package into its cache.
  for (const auto& library : libraries) {
    for (const auto& entry : std::filesystem::directory_iterator(library)) {
      if (entry.is_symlink() && exists(entry.path() / "Meta/package.rds") &&
          !canonical(entry.path()).native().starts_with(env.native() + "/"))
        mount_read_only(canonical(entry.path()));
    }
  }
}

}  // namespace

system::SandboxJob make_audit_job(const languages::RunPolicy& policy, const std::optional<std::string>& env) {
  system::SandboxJob job{.environment = policy.environment};
  const Path hook_directory = get_product_root() / "policies/hooks";
  for (const auto& entry : std::filesystem::recursive_directory_iterator(hook_directory)) {
    if (entry.is_regular_file())
      job.files["/referee" / entry.path().lexically_relative(hook_directory)] =
          read_file(entry.path(), kMaxDocumentBytes);
  }
  // Some libraries fail on import without it. No server listens at that address.
  job.files["/etc/resolv.conf"] = "nameserver 127.0.0.1\n";
  if (env) mount_environment(*env, job);
  return job;
}

std::string redact_directories(const system::SandboxJob& job, std::string text, bool preserves_offsets) {
  for (const system::Mount& mount : job.mounts) {
    if (mount.source != mount.target) continue;
    std::string replacement = "ENV";
    if (preserves_offsets) replacement.resize(mount.target.size(), '_');
    text = replace_all(text, mount.target, replacement);
  }
  return text;
}

std::map<std::string, std::string> query_runtime_versions(const languages::RunPolicy& policy,
                                                          system::SandboxJob job, const Command& plan,
                                                          const Inventory& source) {
  std::vector<const languages::Runner*> plan_runners;
  for (const auto& step : plan.list_steps()) plan_runners.push_back(policy.find_runner_by_name(step.front()));
  const bool has_launcher = std::ranges::any_of(
      plan_runners, [](const languages::Runner* runner) { return runner == nullptr || runner->is_launcher; });
  std::map<std::string, std::string> versions;
  job.limits.timeout_seconds = 30;
  for (const auto& runner : policy.runners) {
    const auto has_script = [&](const FileRecord& file) {
      return policy.find_runner_for_script(file.path.str()) == &runner;
    };
    const bool is_used = std::ranges::contains(plan_runners, &runner) ||
                         (has_launcher && std::ranges::any_of(source.files, has_script));
    if (!is_used || runner.version_command.empty() || versions.contains(runner.version_command[0])) continue;
    job.command = runner.version_command;
    const system::SandboxResult result = system::run_sandboxed(job);
    const std::string text = result.stdout_text + result.stderr_text;
    if (result.has_succeeded())
      versions[job.command[0]] = truncate_utf8(split(trim(text), '\n').front(), 200);
  }
  return versions;
}

}  // namespace referee::audit
