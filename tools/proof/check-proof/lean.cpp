#include "lean.hpp"

#include "core/base/text.hpp"
#include "core/fs/cache.hpp"
#include "core/hash/sha256.hpp"
#include "core/regex/regex.hpp"
#include "proof/kernel/kernel_policy.hpp"
#include "registry/forge/sources.hpp"
#include "system/process/program.hpp"

namespace referee::proof {
namespace {

std::optional<Path> find_elan_toolchain(const std::string& pinned_toolchain) {
  if (!Regex(R"(^([\w-]+/[\w-]+:)?\w[\w.-]*$)").search(pinned_toolchain)) return std::nullopt;
  const std::string name =
      pinned_toolchain.contains(":") ? pinned_toolchain : "leanprover/lean4:" + pinned_toolchain;
  const Path home = get_environment_variable("ELAN_HOME")
                        .value_or(get_environment_variable("HOME").value_or("") + "/.elan");
  Path prefix = home / "toolchains" / replace_all(replace_all(name, "/", "--"), ":", "---");
  if (!exists(prefix / "bin/lean")) return std::nullopt;
  return prefix;
}

// Runs in `/`, because in the source directory elan would install and run whatever lean-toolchain names.
std::string query_lean(const Path& lean, const std::string& flag) {
  const system::ProgramResult result = system::run_program(
      {.command = {lean, flag},
       .environment = system::inherit_variables({"HOME", "PATH", "ELAN_HOME", "ELAN_TOOLCHAIN"}),
       .directory = "/"});
  if (result.exit_code == 0) return std::string(trim(result.stdout_text));
  throw make_setup_error(
      "lean.missing", fmt::format("`{} {}` failed with exit code {}", lean.native(), flag, result.exit_code),
      "install a toolchain: elan default stable")
      .with_evidence(system::get_last_lines(result.stderr_text, 5));
}

Path find_prefix_on_path() {
  const auto lean = find_program("lean");
  if (!lean)
    throw make_setup_error("lean.missing", "there is no `lean` on PATH",
                           "install elan, then run: elan default stable");
  const Path prefix = canonical(*lean).parent_path().parent_path();
  return exists(prefix / "lib/lean/Init.olean") ? prefix
                                                : Path(query_lean(absolute(*lean), "--print-prefix"));
}

}  // namespace

LeanToolchain::LeanToolchain(const std::optional<std::string>& pinned_toolchain, system::SandboxLimits limits)
    : limits_(limits) {
  const auto installed = pinned_toolchain ? find_elan_toolchain(*pinned_toolchain) : std::nullopt;
  prefix_ = canonical(installed ? *installed : find_prefix_on_path());
  banner_ = query_lean(prefix_ / "bin/lean", "--version");
  version_ = parse_lean_banner(banner_);
}

std::vector<std::string> LeanToolchain::get_trusted_search_path() const {
  std::vector<std::string> directories{"/lean/lib/lean"};
  for (const auto& library : libraries_) directories.push_back(library.target + "/.lake/build/lib/lean");
  return directories;
}

system::SandboxResult LeanToolchain::run_job(system::SandboxJob job, std::string_view description) const {
  job.mounts.insert(job.mounts.end(), {{prefix_ / "bin", "/lean/bin"}, {prefix_ / "lib", "/lean/lib"}});
  job.mounts.append_range(libraries_);
  job.environment["PATH"] = "/lean/bin:/usr/bin:/bin";
  job.limits = limits_;
  system::SandboxResult result = system::run_sandboxed(job);
  if (result.termination_reason == system::TerminationReason::exited) return result;
  throw make_setup_error("lean.unfinished",
                         fmt::format("{} {}", description, result.describe_termination(limits_)),
                         "raise that limit and check again; nothing is known about the proof")
      .with_evidence(system::get_last_lines(result.stderr_text, 5));
}

// The result is cached for each toolchain, because compiling takes longer than checking a small proof.
Path LeanToolchain::get_compiled_checker() const {
  const std::string source = read_file(get_product_root() / "policies/lean/Referee.lean", kMaxDocumentBytes);
  const Path cache = prepare_cache_directory(get_cache_directory("lean"));
  Path compiled = cache / compute_sha256(banner_ + source).str();
  if (exists(compiled)) return compiled;

  const TemporaryDirectory output(cache);
  const system::SandboxResult result =
      run_job({.command = {"lean", "-o", "/out/Referee.olean", "Referee.lean"},
               .directory = "/checker",
               .mounts = {{output.get_path(), "/out", true}},
               .files = {{"/checker/Referee.lean", source}}},
              "compiling the judge");
  if (!result.has_succeeded())
    throw make_setup_error("lean.unsupported",
                           fmt::format("the judge does not compile with Lean {}", version_),
                           "use Lean 4.33.1; the judge is tested with the 4.33 series")
        .with_evidence(system::get_last_lines(result.stdout_text + result.stderr_text, 10));
  const TemporaryDirectory staging(cache);
  write_files(Directory(staging.get_path()), read_files(Directory(output.get_path()), {}));
  std::error_code ignored_error;  // a concurrent process may have filled the cache first
  rename(staging.get_path(), compiled, ignored_error);
  return compiled;
}

system::SandboxResult LeanToolchain::run_checker(system::SandboxJob job, Json task,
                                                 std::string_view description) const {
  task.set("trusted", to_json(get_trusted_search_path()));
  job.command = {"lean", "--run", "/entry/Main.lean"};
  job.files["/entry/Main.lean"] = "import Referee\n";
  job.mounts.push_back({get_compiled_checker(), "/checker"});
  job.environment = {{"LEAN_PATH", "/checker"}, {"LEAN_STACK_SIZE_KB", "65536"}};
  job.input = write_json(task, JsonLayout::line) + '\n';
  return run_job(std::move(job), description);
}

}  // namespace referee::proof
