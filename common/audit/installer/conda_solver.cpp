#include "audit/installer/conda_solver.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::audit {
namespace {

struct SolverProblem {
  std::string name;
  bool is_absent;       // no package has that name and version
  bool is_installable;  // it is listed only because another spec conflicts with it
};

// Reads the top level of the tree in which micromamba explains a failure.
std::vector<SolverProblem> parse_problems(const std::string& message, const CondaSpecs& specs) {
  static const Regex entry(R"((?m)^ {0,4}(?:├─|└─) ([\w.+-]+)(.*))");
  static const Regex installable(R"(can be installed|is installable)");
  std::vector<SolverProblem> problems;
  for (const RegexMatch& match : entry.find_all(message)) {
    if (specs.contains(std::string(match[1])))
      problems.push_back({std::string(match[1]), match[2].contains("does not exist"),
                          installable.search(match[2]).has_value()});
  }
  return problems;
}

// Returns false if no spec can be relaxed further.
bool relax_specs(std::span<const SolverProblem> problems, CondaSpecs& specs) {
  const auto is_runtime = [&](const std::string& name) {
    return specs.contains(name) && !specs.at(name).min_version.empty();
  };
  // A range of runtimes is what the code needs; an exact one is only what the author happened to have.
  const auto is_runtime_range = [&](const std::string& name) {
    return is_runtime(name) && !specs.at(name).version.starts_with("==");
  };
  const auto unpin = [&](const std::string& name) {
    return !is_runtime_range(name) && drop_version(specs, name);
  };
  const auto drop_package = [&](const std::string& name) {
    return !is_runtime(name) && specs.erase(name) > 0;
  };
  const auto relax_each = [&](const auto& relax) { return std::ranges::count_if(problems, relax) > 0; };
  using Problem = const SolverProblem&;

  // The versions of libraries decide more of a result than that of the runtime does.
  return relax_each([&](Problem problem) {
           return problem.is_absent && (drop_version(specs, problem.name) || drop_package(problem.name));
         }) ||
         relax_each([&](Problem problem) { return is_runtime(problem.name) && unpin(problem.name); }) ||
         relax_each([&](Problem problem) { return !problem.is_installable && unpin(problem.name); }) ||
         relax_each([&](Problem problem) { return unpin(problem.name); }) ||
         std::ranges::count_if(get_keys(specs), unpin) > 0 ||
         std::ranges::any_of(
             problems | std::views::reverse,
             [&](Problem problem) { return !problem.is_installable && drop_package(problem.name); }) ||
         std::ranges::count_if(get_keys(specs),
                               [&](const std::string& name) { return drop_version(specs, name); }) > 0 ||
         std::ranges::any_of(problems | std::views::reverse,
                             [&](Problem problem) { return drop_package(problem.name); });
}

CondaSolution read_solution(const Json& response, CondaSpecs specs) {
  CondaSolution solution{.specs = std::move(specs)};
  for (const Json& record : response["actions"]["LINK"].get_items()) {
    const std::string& name = record["name"].get_string();
    solution.packages.push_back(
        {.name = name,
         .version = record["version"].get_string(),
         .file = RelativePath(fmt::format("{}/{}", record["subdir"].get_string(), record["fn"].get_string())),
         .sha256 = from_json<Digest>(record["sha256"], "the sha256 of conda package " + name)});
    auto& dependencies = solution.dependencies[name];
    for (const Json& spec : record["depends"].get_items())
      dependencies.insert(spec.get_string().substr(0, spec.get_string().find_first_of(" <>=")));
  }
  return solution;
}

}  // namespace

bool drop_version(CondaSpecs& specs, const std::string& name) {
  const auto spec = specs.find(name);
  if (spec == specs.end() || spec->second.version.empty()) return false;
  spec->second.version.clear();
  if (spec->second.is_pin_only) specs.erase(spec);
  return true;
}

CondaSolution solve_conda(Repositories& repositories, CondaSpecs specs) {
  for (int attempt = 1;; ++attempt) {
    if (attempt % 5 == 0)
      log_message(fmt::format("environment: still dropping conflicting versions, in attempt {}", attempt));
    std::vector<std::string> arguments{"create", "--dry-run", "--name", "audit"};
    for (const auto& [name, spec] : specs) {
      if (!spec.version.empty()) arguments.push_back(name + spec.version);
      if (!spec.min_version.empty()) arguments.push_back(fmt::format("{}>={}", name, spec.min_version));
      if (spec.version.empty() && spec.min_version.empty()) arguments.push_back(name);
    }
    const system::ProgramResult result = repositories.run_micromamba(arguments);
    const Json response =
        result.stdout_text.starts_with('{') ? parse_json(result.stdout_text, "micromamba's answer") : Json();
    if (result.exit_code == 0 && !response["actions"].is_null())
      return read_solution(response, std::move(specs));

    std::string message = result.stderr_text;
    for (const Json& entry : response["log_history"].get_items())
      message += entry["message"].get_string() + "\n";
    const bool is_spec_error = message.contains("Could not solve") || to_lower(message).contains("parsing") ||
                               to_lower(message).contains("parse");
    if (!is_spec_error || !relax_specs(parse_problems(message, specs), specs))
      throw make_retryable_error("dependencies.unsolved",
                                 fmt::format("micromamba exited with status {} while resolving {}",
                                             result.exit_code, format_truncated_list(get_keys(specs))),
                                 "check the network and REFEREE_CONDA_CHANNEL, and run the command again")
          .with_evidence(redact_urls(system::get_last_lines(message, 12)));
  }
}

}  // namespace referee::audit
