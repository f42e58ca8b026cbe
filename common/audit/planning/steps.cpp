#include "audit/planning/steps.hpp"

#include <algorithm>

#include "audit/planning/paths.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

class DirectoryChooser {
 public:
  explicit DirectoryChooser(ScriptCatalog& catalog) : catalog_(catalog) {
    for (const auto& file : catalog.get_source().get_inventory().files) {
      if (get_lowercase_extension(file.path.str()) == ".rproj" ||
          get_base_name(file.path.str()) == languages::kRProfile)
        r_project_directories_.insert(languages::get_parent_directory(file.path.str()));
    }
  }

  // Gives every invocation a directory: one in common, except where a script's paths resolve better
  // elsewhere.
  void assign_directories(std::vector<languages::Invocation>& invocations) {
    languages::ScriptList undecided;
    for (languages::Invocation& invocation : invocations) {
      if (invocation.script->runner->command_prefix)
        invocation.directory = languages::get_parent_directory(invocation.script->path);
      if (!invocation.directory) undecided.push_back(invocation.script);
    }
    if (undecided.empty()) return;
    const std::string common_directory = choose_directory(undecided);
    for (languages::Invocation& invocation : invocations) {
      if (invocation.directory) continue;
      const languages::Script* script = invocation.script;
      const std::string script_directory = choose_directory({script});
      const std::size_t script_score = score_directory(*script, script_directory);
      const bool is_below_common =
          common_directory.empty() || script->path.starts_with(common_directory + "/");
      const bool prefers_script_directory =
          script_score > score_directory(*script, common_directory) || (script_score > 0 && !is_below_common);
      invocation.directory = prefers_script_directory ? script_directory : common_directory;
    }
  }

 private:
  std::size_t score_directory(const languages::Script& script, const std::string& directory) {
    std::size_t total = 0;
    for (const languages::Script* reached : catalog_.get_effects(script).reachable) {
      const auto [entry, is_new] = scores_.try_emplace({reached, directory});
      if (is_new)
        entry->second = score_resolved_paths(catalog_.get_source().get_inventory(), *reached, directory);
      total += entry->second;
    }
    return total;
  }

  // Among the directories above the first script, a tie goes to an R project, and then to the deepest.
  std::string choose_directory(const languages::ScriptList& scripts) {
    return std::ranges::max(languages::list_ancestors(languages::get_parent_directory(scripts[0]->path)), {},
                            [&](const std::string& directory) {
                              std::size_t total = 0;
                              for (const languages::Script* script : scripts)
                                total += score_directory(*script, directory);
                              return std::pair(total, scripts[0]->runner->language == "r" &&
                                                          r_project_directories_.contains(directory));
                            });
  }

  ScriptCatalog& catalog_;
  std::set<std::string> r_project_directories_;
  std::map<std::pair<const languages::Script*, std::string>, std::size_t> scores_;
};

Command build_command(std::span<const languages::Invocation> invocations, bool shares_session) {
  std::string directory = invocations[0].directory.value_or("");
  Command plan{.cwd = RelativePath::parse(directory)};
  std::vector<std::vector<std::string>> steps;
  const languages::Invocation* previous = nullptr;
  for (const languages::Invocation& invocation : invocations) {
    const languages::Runner& runner = *invocation.script->runner;
    if (const std::string next = invocation.directory.value_or(""); next != directory) {
      steps.push_back({"cd", languages::make_relative_path(directory, next)});
      directory = next;
    }
    // Without -B, results that came with the package would count as up to date.
    const std::string argument =
        runner.program == "make" ? "-B" : languages::make_relative_path(directory, invocation.script->path);
    if (shares_session && runner.session_runner && previous != nullptr &&
        previous->script->runner == &runner && previous->directory == invocation.directory &&
        previous->arguments.empty() && invocation.arguments.empty()) {
      steps.back()[0] = runner.session_runner.value_or("");
      steps.back().push_back(argument);
    } else {
      steps.push_back({runner.program, argument});
      steps.back().append_range(invocation.arguments);
    }
    previous = &invocation;
  }
  plan.command = steps[0];
  plan.later_steps.assign(steps.begin() + 1, steps.end());
  return plan;
}

}  // namespace

Proposal build_proposal(ScriptCatalog& catalog, const Selection& selection) {
  auto invocations = selection.invocations;
  DirectoryChooser(catalog).assign_directories(invocations);
  Proposal proposal{.plan = build_command(invocations, selection.shares_session), .reason = selection.reason};
  const auto chosen = invocations[0].directory;
  const bool is_guessed =
      std::ranges::none_of(selection.invocations, [](const languages::Invocation& invocation) {
        return invocation.directory || invocation.script->runner->command_prefix;
      });
  if (!is_guessed || !std::ranges::all_of(invocations, [&](const languages::Invocation& other) {
        return other.directory == chosen;
      }))
    return proposal;
  // A path that the code computes shows in no string, so the likeliest directory may be wrong.
  for (const std::string& directory :
       std::set{languages::get_parent_directory(invocations[0].script->path), catalog.get_project()}) {
    if (directory == chosen) continue;
    for (languages::Invocation& invocation : invocations) invocation.directory = directory;
    proposal.alternatives.push_back({.plan = build_command(invocations, selection.shares_session)});
  }
  return proposal;
}

}  // namespace referee::audit
