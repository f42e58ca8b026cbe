#include "core/cli/tool.hpp"

#include <sys/prctl.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::inline core {
namespace {

std::vector<Option> list_options(const Usage& usage) {
  std::vector<Option> options = usage.options;
  options.push_back({"--json", "", "Print the result, or the error, as one JSON document"});
  options.push_back({"--work-dir", "DIR", "Where packets go (default: REFEREE_WORK_DIR, else .referee)"});
  options.push_back({"--registry", "DIR", "A registry's directory or profile (default: REFEREE_REGISTRY)"});
  return options;
}

std::string format_help(const Usage& usage) {
  std::string synopsis;
  std::string table;
  for (const auto& option : list_options(usage)) {
    const std::string signature(trim(fmt::format("{} {}", option.name, option.value)));
    if (option.required) synopsis += " " + signature;
    if (!option.help.empty()) table += fmt::format("  {:<25}  {}\n", signature, option.help);
  }
  return fmt::format("{}\n\nUsage: referee {}{} [OPTIONS]\n\n{}\nExample:\n  {}\n", usage.summary,
                     usage.get_command_name(), synopsis, table, usage.example);
}

// Returns nullopt if `arguments` contain --help.
std::optional<Args> parse_arguments(const Usage& usage, const std::vector<std::string>& arguments) {
  constexpr int kUnlimitedValueCount = -1;
  CLI::App app;
  std::map<std::string, CLI::Option*> declared;
  for (const auto& option : list_options(usage)) {
    const std::string name(option.name);
    const bool is_switch = name.starts_with('-') && option.value.empty();
    CLI::Option* added = is_switch ? app.add_flag(name)->disable_flag_override() : app.add_option(name);
    if (option.value == "...") added->expected(1, kUnlimitedValueCount)->allow_extra_args();
    if (name.starts_with('-')) added->take_all();
    declared[name] = added->required(option.required);
  }
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw make_setup_error("usage.invalid", error.what(),
                           fmt::format("see `referee {} --help`", usage.get_command_name()));
  }
  std::map<std::string, std::vector<std::string>, std::less<>> values;
  for (const auto& [name, option] : declared) {
    if (option->count() > 0) values[name] = option->results();
  }
  std::vector<std::string> command{std::string(usage.name)};
  for (const auto& argument : arguments) command.push_back(to_utf8(argument));
  return Args(std::move(command), std::move(values));
}

}  // namespace

int run_tool(int argc, char** argv, const Usage& usage, const std::function<ExitCode(const Args&)>& body) {
  if (get_environment_variable("REFEREE_PIPELINE")) prctl(PR_SET_PDEATHSIG, SIGTERM);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  return run_with_error_handler(usage.get_command_name(), std::ranges::contains(arguments, "--json"), [&] {
    if (const auto args = parse_arguments(usage, arguments)) return body(*args);
    print(format_help(usage));
    return ExitCode::ok;
  });
}

}  // namespace referee::inline core
