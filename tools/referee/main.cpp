// The entry point: `referee NAME` admits the build, then executes the pipeline NAME if there is one,
// otherwise the tool.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/text.hpp"
#include "core/cli/tool.hpp"
#include "provenance/manifest/admission.hpp"

namespace referee {
namespace {

constexpr std::string_view kHelp = R"(referee checks a research result, reviews it and registers it.

Usage: referee [--work-dir DIR] [--registry DIR] COMMAND [OPTIONS]

Check a result
  audit SOURCE        Run the package and judge its claims
  verify SOURCE       Recompute the claims from the data alone
  scan PAPER...       Find the reported statistics and check them against one another
  check-proof SOURCE  Check a Lean development against its comparator.json
  bundle SOURCE       Pin a package, its plan and its patches for later audits
  evaluate            Measure how well the rules or an engine plan a run
  environments        List or prune what --install-dependencies has cached
  sandbox             Run a command as an author's code is run
  serve               The same on a web page, with the registry

Run a registry
  init DIR            Make a local registry; with --github, one for GitHub Actions
  migrate             Update an older registry's schema for this release
  submit SOURCE       Verify a source and queue it
  auto                Review, deliver and register whatever is due
  rebuild-queue       Derive the index of open submissions again
  list                Show the submissions that wait for review
  run                 Review a submission; with --apply, deliver that review
  status              Show a submission and its review
  consent, withdraw   Give the submitter's answer
  register            Reserve an identifier and propose the record
  merge, finalize     Merge the record, then close the submission
  retry-registration  Let a paused registration go on
  registration-locks  Show the identifiers that are reserved
  resolve-registration-identity
                      Free a paused registration from an identifier that it has lost
  star-registered     Star the sources of registered results on GitHub
  ingest-failures     Store why a hosted verification failed
  notify-operator-alerts
                      Post the alerts that wait
  repair-queue        Propose requested repairs of metadata
  upgrade-repair-failures
                      Give old failures today's guidance
  fetch-packet        Get the packet that a workflow kept
  doctor              Say what is missing for a pass, and how to get it
  install-engines     Install the pinned Codex and Claude Code
  spend FILE          Say what a review used
  site DIR            Write the public site

Check the evidence
  replay PACKET       Check a packet offline and derive its result again
  sign                Sign a packet
  admit-build         Check referee's own files, and print the digest that pins them
  check-review FILE   Check a stored review against its rubric's rules
  validate DATABASE   Check that a database has only grown, by sound records
  letter PACKET       Write an audit's findings as a letter to the authors
  summarize FILE      Put a result, or a batch of them, into a table
  digest FILE         Print a JSON document's canonical SHA-256
  tool NAME           Run one stage by hand; `referee tool` lists them

Every command has --help.

Example:
  referee audit samples/california-schools
)";

std::vector<std::string> list_commands(const Path& directory) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    if (entry.is_regular_file() && access(entry.path().c_str(), X_OK) == 0)
      names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

// Moves --work-dir and --registry, which every stage of a pipeline needs, from `arguments` to the
// environment.
std::vector<std::string> export_settings(std::span<const std::string> arguments) {
  const std::map<std::string, const char*, std::less<>> settings{{"--work-dir", "REFEREE_WORK_DIR"},
                                                                 {"--registry", "REFEREE_REGISTRY"}};
  std::vector<std::string> remaining_arguments;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto equals = arguments[i].find('=');
    const auto setting = settings.find(arguments[i].substr(0, equals));
    if (setting == settings.end() || std::ranges::contains(remaining_arguments, "--")) {
      remaining_arguments.push_back(arguments[i]);
      continue;
    }
    std::string value;
    if (equals != std::string::npos) {
      value = arguments[i].substr(equals + 1);
    } else if (++i < arguments.size()) {
      value = arguments[i];
    }
    if (value.empty())
      throw make_setup_error("usage.invalid", setting->first + " needs a value", "see `referee --help`");
    setenv(setting->second, value.c_str(), 1);
  }
  return remaining_arguments;
}

[[noreturn]] void exec_program(const Path& program, std::span<std::string> arguments) {
  std::string name = program;
  std::vector<char*> argv{name.data()};
  for (auto& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  execv(program.c_str(), argv.data());
  throw make_os_error("run", name);
}

ExitCode dispatch(std::vector<std::string> arguments) {
  const Path& root = get_product_root();
  if (arguments.size() == 2 && arguments[0] == "help") arguments = {arguments[1], "--help"};
  if (arguments.empty())
    throw make_setup_error("usage.invalid", "no command was given", "see `referee --help`");
  if (arguments[0] == "--help" || arguments[0] == "-h" || arguments[0] == "help") {
    print(kHelp);
    return ExitCode::ok;
  }
  if (arguments[0] == "--version") {
    print(fmt::format("{}\n", get_build_id()));
    return ExitCode::ok;
  }

  provenance::admit_build(provenance::RehashPolicy::if_touched);
  const bool tools_only = arguments[0] == "tool";
  if (tools_only) arguments.erase(arguments.begin());
  if (arguments.empty() || arguments[0] == "--help") {
    print(join(list_commands(root / "tools"), "\n") + "\n");
    return ExitCode::ok;
  }
  std::vector<std::string> known_commands;
  for (const std::string_view directory : {"pipelines", "tools"}) {
    if (tools_only && directory == "pipelines") continue;
    const Path program = root / directory / arguments[0];
    if (SafeName::parse(arguments[0]) && is_regular_file(program))
      exec_program(program, std::span(arguments).subspan(1));
  }
  for (const auto* directory : {"pipelines", "tools"})
    std::ranges::copy(list_commands(root / directory), std::back_inserter(known_commands));
  throw make_setup_error("usage.unknown_command",
                         fmt::format("there is no command `{}`; {}", arguments[0],
                                     format_suggestion(arguments[0], known_commands)),
                         "see `referee --help`");
}

}  // namespace
}  // namespace referee

int main(int argc, char** argv) {
  using namespace referee;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  return run_with_error_handler("referee", std::ranges::contains(arguments, "--json"),
                                [&] { return dispatch(export_settings(arguments)); });
}
