#include "libraries.hpp"

#include <algorithm>

#include "audit/dependencies/imports.hpp"
#include "audit/planning/planned_scripts.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxProbedNames = 1000;

std::set<std::string> find_names_in_errors(const LanguageRules& rules, std::string_view errors) {
  constexpr int kMaxGroups = 12;
  const Regex pattern(rules.error_pattern);
  std::set<std::string> names;
  for (const RegexMatch& match : pattern.find_all(errors)) {
    for (int group = 1; group <= kMaxGroups; ++group) {
      if (match.has_group(group)) names.emplace(match[group]);
    }
  }
  return names;
}

bool is_vendored(const Inventory& source, const std::string& language, const std::string& name) {
  return language == "python" ? is_local_module(source, name)
                              : language == "javascript" && source.has_directory("node_modules/" + name);
}

}  // namespace

std::vector<MissingLibrary> find_missing_libraries(const RunContext& context, const Trial& trial) {
  const auto unmet_requires = trial.list_unmet_requires();
  const bool has_failed = trial.result.termination_reason == system::TerminationReason::exited
                              ? !trial.result.has_succeeded()
                              : !trial.get_run().failures.empty();
  if (!has_failed && unmet_requires.empty()) return {};
  const auto scripts = find_planned_scripts(context.get_scripts(), trial.get_run().plan.value_or(Command()));
  ImportNames candidates = has_failed ? find_imports(scripts) : ImportNames();
  if (!unmet_requires.empty()) candidates["r"].insert_range(unmet_requires);

  std::vector<MissingLibrary> missing;
  system::SandboxJob job = context.job;
  job.limits.timeout_seconds = 60;
  for (auto& [language, names] : candidates) {
    const LanguageRules& rules = get_library_policy().at(language);
    if (has_failed) names.merge(find_names_in_errors(rules, trial.get_error_text()));
    std::erase_if(names, [&](const std::string& name) {
      return !Library::from_import(language, name) ||
             is_vendored(context.source.get_inventory(), language, name);
    });
    if (names.empty() || names.size() > kMaxProbedNames) continue;
    job.command = rules.probe;
    job.command.append_range(names);
    const std::string probe_output = replace_all(system::run_sandboxed(job).stdout_text, "\n", " ");
    for (const auto name : split(probe_output, ' ')) {
      const auto library =
          names.contains(std::string(name)) ? Library::from_import(language, name) : std::nullopt;
      if (!library || std::ranges::contains(missing, *library, &MissingLibrary::library)) continue;
      // R's names are case-sensitive, so the exact spelling must be there.
      const Regex word(fmt::format(R"((?<![\w.])\Q{}\E(?!\w))", name));
      missing.push_back({*library, std::ranges::any_of(scripts, [&](const languages::Script* script) {
                           return word.search(context.source.read_document(script->path)).has_value();
                         })});
    }
  }
  return missing;
}

std::vector<Library> select_installable_libraries(std::span<const MissingLibrary> missing,
                                                  const InstalledEnvironment& environment) {
  std::vector<Library> libraries;
  for (const auto& [library, is_in_source] : missing) {
    const LanguageRules& rules = get_library_policy().at(library.language);
    if (rules.conda_runtime && !environment.was_requested(library) &&
        (is_in_source || environment.is_in_metadata(library)))
      libraries.insert(libraries.end(), {library, {library.language, rules.runtime}});
  }
  std::erase_if(libraries, [&](const Library& library) { return environment.was_requested(library); });
  return libraries;
}

std::vector<MissingLibraries> describe_missing_libraries(std::span<const MissingLibrary> missing,
                                                         const InstalledEnvironment* environment) {
  std::vector<MissingLibraries> groups;
  for (const auto& [library, is_in_source] : missing) {
    MissingLibraries group{.install_command = "npm install"};
    if (get_library_policy().at(library.language).conda_runtime) {
      group.install_command = "referee audit --install-dependencies";
      if (environment != nullptr)
        group.reason = environment->find_failure_reason(library).value_or(
            environment->was_requested(library)
                ? "the library that was installed under that name does not supply it"
                : "the package does not declare it, or the audit ran out of retries");
    }
    auto matching_group = std::ranges::find_if(groups, [&](const MissingLibraries& other) {
      return other.install_command == group.install_command && other.reason == group.reason;
    });
    (matching_group == groups.end() ? groups.emplace_back(group) : *matching_group)
        .names.push_back(library.name);
  }
  for (auto& group : groups) {
    if (group.install_command.starts_with("npm")) group.install_command += " " + join(group.names, " ");
  }
  return groups;
}

}  // namespace referee::audit
