#include "audit/planning/planned_scripts.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::audit {
namespace {

std::vector<languages::Invocation> list_step_invocations(languages::ScriptGraph& graph,
                                                         const std::vector<std::string>& step,
                                                         const std::string& directory) {
  std::vector<languages::Invocation> invocations;
  const languages::CommandTrace trace = graph.get_tracer().trace_shell(quote_command(step), directory);
  const auto add_profile = [&](const std::string& start_directory) {
    const languages::Script* profile = graph.get_index().find_exact(start_directory, languages::kRProfile);
    if (profile == nullptr || std::ranges::contains(step, "--vanilla")) return;
    for (const languages::Script* script : graph.find_reachable({profile}))
      invocations.push_back({script, start_directory});
  };
  if (!step.empty() && (step[0] == "Rscript" || step[0] == "R")) add_profile(directory);
  for (const languages::Invocation& root : trace.invocations) {
    const languages::ScriptList reachable = graph.find_reachable({root.script});
    for (const languages::Script* script : reachable) invocations.push_back({script, root.directory});
    if (std::ranges::any_of(reachable,
                            [](const languages::Script* script) { return script->runner->language == "r"; }))
      add_profile(root.directory.value_or(directory));
  }
  return invocations;
}

std::vector<languages::Invocation> remove_repeated_scripts(std::vector<languages::Invocation> invocations) {
  std::set<const languages::Script*> visited;
  std::erase_if(invocations, [&](const languages::Invocation& invocation) {
    return !visited.insert(invocation.script).second;
  });
  return invocations;
}

languages::ScriptList list_invoked_scripts(std::span<const languages::Invocation> invocations) {
  languages::ScriptList scripts;
  for (const languages::Invocation& invocation : invocations) scripts.push_back(invocation.script);
  return scripts;
}

}  // namespace

std::vector<std::string> list_step_directories(const Command& plan) {
  std::vector<std::string> directories;
  std::string directory = plan.cwd ? plan.cwd->str() : "";
  for (const auto& step : plan.list_steps()) {
    directories.push_back(directory);
    if (step.size() == 2 && step[0] == "cd")
      directory = languages::resolve_package_path(directory, step[1]).value_or(directory);
  }
  return directories;
}

std::vector<languages::Invocation> list_planned_invocations(languages::ScriptGraph& graph,
                                                            const Command& plan) {
  const auto steps = plan.list_steps();
  const auto directories = list_step_directories(plan);
  std::vector<languages::Invocation> invocations;
  for (std::size_t i = 0; i < steps.size(); ++i)
    invocations.append_range(list_step_invocations(graph, steps[i], directories[i]));
  return remove_repeated_scripts(std::move(invocations));
}

std::vector<const languages::Script*> find_planned_scripts(std::span<const languages::Script> scripts,
                                                           const Command& plan) {
  languages::ScriptGraph graph(scripts);
  return list_invoked_scripts(list_planned_invocations(graph, plan));
}

std::vector<const languages::Script*> find_step_scripts(std::span<const languages::Script> scripts,
                                                        const Command& plan, std::size_t step_index) {
  const auto steps = plan.list_steps();
  if (step_index >= steps.size()) return {};
  languages::ScriptGraph graph(scripts);
  return list_invoked_scripts(remove_repeated_scripts(
      list_step_invocations(graph, steps[step_index], list_step_directories(plan)[step_index])));
}

}  // namespace referee::audit
