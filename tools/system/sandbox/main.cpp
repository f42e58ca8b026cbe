#include "system/sandbox/sandbox.hpp"

#include <unistd.h>

#include "core/base/unicode.hpp"
#include "provenance/exclusion/policy.hpp"

namespace referee {
namespace {

const Usage kUsage{
    .name = "sandbox",
    .summary = "Run a command as referee would run an author's code, to see what it sees.",
    .example = "referee sandbox --copy my-study -- python3 analysis.py",
    .options = system::add_limit_options({
        {"COMMAND", "...", "The command and its arguments, after --", true},
        {"--copy", "DIR", "Start in a copy of this directory, which is thrown away afterwards"},
    }),
};

ExitCode run(const Args& args) {
  const TemporaryDirectory copy(std::filesystem::temp_directory_path());
  std::filesystem::permissions(copy.get_path(), std::filesystem::perms::owner_all);
  const Path work = copy.get_path() / "work";
  Directory(copy.get_path()).create_directories("work");
  if (const auto source = args.find("--copy")) {
    const Directory original(*source);
    const Directory target(work);
    Inventory inventory = provenance::list_admitted_files(original, {});
    for (const auto& [path, reason] : inventory.skipped)
      log_message(fmt::format("sandbox: left out {}: {}", path, reason));
    hash_files(original, inventory, &target);
  }
  const system::SandboxJob job{.command = args.get_values("COMMAND"),
                               .directory = "/work",
                               .mounts = {{.source = work, .target = "/work", .writable = true}},
                               .limits = system::parse_sandbox_limits(args, {})};
  const system::SandboxResult result = system::run_sandboxed(job);

  args.print_result(Json::make_object({{"ending", to_json(result.termination_reason)},
                                       {"exit_code", result.exit_code},
                                       {"stdout", to_utf8(result.stdout_text)},
                                       {"stderr", to_utf8(result.stderr_text)}}),
                    result.stdout_text);
  if (!args.has_option("--json")) write_all(STDERR_FILENO, result.stderr_text, "standard error");
  if (result.has_succeeded()) return ExitCode::ok;
  log_message("sandbox: the command " + result.describe_termination(job.limits));
  return ExitCode::negative;
}

}  // namespace
}  // namespace referee

int main(int argc, char** argv) { return referee::run_tool(argc, argv, referee::kUsage, referee::run); }
