#include "audit/verdict/run_fixes.hpp"

#include <algorithm>

#include "audit/tracing/provenance.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxQuotedErrors = 10;

bool is_listed_as_missing(const Failure& failure, const Run& run) {
  return std::ranges::any_of(run.missing_libraries, [&](const MissingLibraries& group) {
    return std::ranges::any_of(group.names, [&](const std::string& name) {
      return failure.message.contains(fmt::format("no package called ‘{}’", name)) ||
             failure.message.contains(fmt::format("No module named '{}'", replace_all(name, "-", "_")));
    });
  });
}

std::vector<std::string> list_failure_texts(const Run& run) {
  std::vector<std::string> fixes;
  fixes.reserve(run.missing_libraries.size());
  for (const auto& [names, install, reason] : run.missing_libraries) {
    fixes.push_back(reason ? fmt::format("The code needs {}, which could not be installed: {}.",
                                         format_truncated_list(names, 40), *reason)
                           : fmt::format("The code needs {}, which the sandbox lacks. Use `{}`.",
                                         format_truncated_list(names, 40), install));
  }
  if (run.is_finished()) return fixes;
  fixes.push_back((run.plan ? "Make the code run to its end. " : "Say how the code is run. ") + run.summary);

  // The summary quotes the first error.
  std::vector<std::pair<std::string_view, std::vector<std::string>>> errors;
  for (const Failure& failure : run.failures) {
    if (failure.is_consequence || is_listed_as_missing(failure, run) || &failure == run.failures.data())
      continue;
    auto error = std::ranges::find(errors, failure.message, [](const auto& entry) { return entry.first; });
    if (error == errors.end()) error = errors.insert(error, {failure.message, {}});
    if (!std::ranges::contains(error->second, failure.format_location()))
      error->second.push_back(failure.format_location());
  }
  for (const auto& [message, locations] :
       std::span(errors).first(std::min(errors.size(), kMaxQuotedErrors))) {
    fixes.push_back(fmt::format(
        "Fix the error at {}{}: {}", locations[0],
        locations.size() > 1 ? fmt::format(" and in {}", format_count(locations.size() - 1, "more statement"))
                             : "",
        message));
  }
  if (errors.size() > kMaxQuotedErrors)
    fixes.push_back(fmt::format("Fix {}, which the report lists.",
                                format_count(errors.size() - kMaxQuotedErrors, "other error")));
  return fixes;
}

std::vector<std::string> list_repair_texts(const Run& run) {
  std::vector<std::string> fixes;
  // If the run ended as it did without repairs, none of them helped.
  if (!run.earlier_attempts.empty() && run.summary.starts_with(run.earlier_attempts.front())) return fixes;
  std::vector<std::string> paths;
  std::vector<std::string> directories;
  for (const Alias& alias : run.repairs.aliases) {
    if (std::ranges::any_of(run.failures,
                            [&](const auto& failure) { return failure.message.contains(alias.path); }))
      continue;  // the alias did not help
                 // Beside other repairs, nothing shows that a guessed directory was needed.
    if (alias.is_guess && !alias.target && run.repairs.aliases.size() > 1) continue;
    if (is_substitute_file(alias)) {
      fixes.push_back(fmt::format("Correct a file's name. The code names `{}`, and referee read `{}` for it.",
                                  alias.path, alias.target.value_or("")));
    } else {
      (alias.target ? paths : directories).push_back("`" + alias.path + "`");
    }
  }
  if (!paths.empty())
    fixes.push_back(fmt::format("Use paths within the package. As submitted, the code could not find {}.",
                                format_truncated_list(paths, 5)));
  if (!directories.empty())
    fixes.push_back(fmt::format("Have the code make the directories that it writes to: {}.",
                                format_truncated_list(directories, 5)));
  for (const auto& [file, before, after] : run.repairs.patches)
    fixes.push_back(before.starts_with("\xEF\xBB\xBF")
                        ? fmt::format("Save {} without a byte-order mark, at which R stops.", file)
                        : fmt::format("In {}, replace `{}`; referee ran it with `{}`.", file, before, after));
  return fixes;
}

}  // namespace

std::vector<Action> list_run_failure_actions(const Run& run) {
  // A library that the sandbox lacks and a limit that it sets are not the author's fault, and either may be
  // the cause of the errors.
  const bool is_caused_by_sandbox = !run.missing_libraries.empty() ||
                                    (run.plan && run.termination_reason != system::TerminationReason::exited);
  std::vector<Action> actions;
  auto texts = list_failure_texts(run);
  actions.reserve(texts.size());
  for (std::string& text : texts)
    actions.push_back({.subject = is_caused_by_sandbox ? ActionSubject::audit : ActionSubject::code,
                       .text = std::move(text)});
  return actions;
}

std::vector<Action> list_repair_actions(const Run& run) {
  std::vector<Action> actions;
  if (run.first_directory_failure && run.plan)
    actions.push_back(
        {.level = ActionLevel::suggested,
         .subject = ActionSubject::package,
         .text = fmt::format("Unless the README does, say where the code starts. referee ran `{}`, after {}",
                             run.plan->to_shell_command(), *run.first_directory_failure)});
  auto texts = list_repair_texts(run);
  for (std::string& text : texts) actions.push_back({.text = std::move(text)});
  return actions;
}

}  // namespace referee::audit
