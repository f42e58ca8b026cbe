#include "audit/planning/make_goals.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxComparedGoalCount = 200;

bool is_runnable(const ScriptCatalog& catalog, const languages::Script& script) {
  return catalog.get_role(script) != ScriptRole::excluded && catalog.get_role(script) != ScriptRole::supplier;
}

bool needs_unavailable_tool(const ScriptCatalog& catalog, const languages::CommandTrace& trace) {
  const auto tools = Regex::compile_jit(catalog.get_policy().planning.unavailable_tools);
  return std::ranges::any_of(trace.commands,
                             [&](const auto& command) { return static_cast<bool>(tools.match(command)); });
}

// Returns the runnable scripts of `trace`, each once. Arguments that a plan may not have are dropped.
std::vector<languages::Invocation> flatten_trace(const ScriptCatalog& catalog,
                                                 const languages::CommandTrace& trace) {
  static const auto plain_word = Regex::compile_jit(R"(^(?!.*(?:\.\.|=/))[\w.,:=+-][\w.,:=/+-]*$)");
  std::vector<languages::Invocation> invocations;
  std::set<std::pair<const languages::Script*, std::vector<std::string>>> visited;
  for (languages::Invocation invocation : trace.invocations) {
    if (!std::ranges::all_of(invocation.arguments,
                             [](const auto& word) { return static_cast<bool>(plain_word.match(word)); }))
      invocation.arguments.clear();
    const std::string directory = invocation.directory.value_or("");
    if (invocation.script->runner->command_prefix ||
        (!directory.empty() && !catalog.get_source().get_inventory().has_directory(directory)))
      invocation.directory.reset();
    if (is_runnable(catalog, *invocation.script) &&
        visited.emplace(invocation.script, invocation.arguments).second)
      invocations.push_back(std::move(invocation));
  }
  return invocations;
}

// Returns the analyses that `invocations` reach; only those that fit a model if `requires_model`.
std::set<const languages::Script*> find_analyses(ScriptCatalog& catalog,
                                                 std::span<const languages::Invocation> invocations,
                                                 bool requires_model) {
  std::set<const languages::Script*> analyses;
  for (const languages::Invocation& invocation : invocations) {
    for (const languages::Script* script : list_reached_scripts(catalog, invocation)) {
      const bool is_analysis = catalog.get_role(*script) == ScriptRole::analysis ||
                               catalog.get_role(*script) == ScriptRole::obsolete;
      if (is_analysis && (!requires_model || catalog.get_effects(*script).fits_model))
        analyses.insert(script);
    }
  }
  return analyses;
}

}  // namespace

languages::ScriptList list_reached_scripts(ScriptCatalog& catalog, const languages::Invocation& invocation) {
  if (invocation.script->runner->program != "make") return catalog.get_effects(*invocation.script).reachable;
  const languages::CommandTrace trace =
      catalog.get_graph().get_tracer().trace_make(*invocation.script, invocation.arguments);
  languages::ScriptList roots;
  for (const languages::Invocation& started : trace.invocations) roots.push_back(started.script);
  return catalog.get_graph().find_reachable(roots);
}

std::vector<languages::Invocation> plan_make_goal(ScriptCatalog& catalog, const languages::Script& makefile,
                                                  const std::string& goal) {
  languages::CommandTracer& tracer = catalog.get_graph().get_tracer();
  const Regex auxiliary(catalog.get_policy().planning.auxiliary_targets);
  const auto is_auxiliary = [&](const std::string& target) {
    return static_cast<bool>(auxiliary.match(target));
  };
  if (is_auxiliary(goal.empty() ? tracer.load_makefile(makefile).get_default_goal() : goal)) return {};
  const languages::Invocation make{&makefile, languages::get_parent_directory(makefile.path),
                                   goal.empty() ? std::vector<std::string>() : std::vector{goal}};
  const languages::CommandTrace trace = tracer.trace_make(makefile, make.arguments);
  auto scripts = flatten_trace(catalog, trace);
  if (find_analyses(catalog, scripts, false).empty()) return {};
  const bool can_run_make = !needs_unavailable_tool(catalog, trace) &&
                            std::ranges::none_of(trace.targets, is_auxiliary) &&
                            std::ranges::all_of(trace.invocations, [&](const languages::Invocation& started) {
                              return is_runnable(catalog, *started.script);
                            });
  if (can_run_make) return {make};
  return scripts;
}

std::vector<languages::Invocation> plan_makefile(ScriptCatalog& catalog, const languages::Script& makefile) {
  const bool requires_model = catalog.has_model(catalog.list_scripts({ScriptRole::analysis}));
  auto targets = catalog.get_graph().get_tracer().load_makefile(makefile).list_targets();
  for (const std::string goal : {"", "all", "reproduce", "replicate", "replication", "results", "analysis"}) {
    if (!goal.empty() && !std::ranges::contains(targets, goal)) continue;
    auto invocations = plan_make_goal(catalog, makefile, goal);
    if (!find_analyses(catalog, invocations, requires_model).empty()) return invocations;
  }
  // No goal is conventional, so this takes, in order of definition, each whose analyses no other goal
  // includes.
  targets.resize(std::min(targets.size(), kMaxComparedGoalCount));
  std::vector<std::pair<std::vector<languages::Invocation>, std::set<const languages::Script*>>> goals;
  for (const auto& target : targets) {
    auto invocations = plan_make_goal(catalog, makefile, target);
    auto analyses = find_analyses(catalog, invocations, false);
    if (std::ranges::any_of(goals,
                            [&](const auto& goal) { return std::ranges::includes(goal.second, analyses); }))
      continue;
    std::erase_if(goals, [&](const auto& goal) { return std::ranges::includes(analyses, goal.second); });
    goals.emplace_back(std::move(invocations), std::move(analyses));
  }
  std::vector<languages::Invocation> combined;
  for (const auto& goal : goals) combined.append_range(goal.first);
  if (find_analyses(catalog, combined, requires_model).empty()) combined.clear();
  return combined;
}

std::vector<languages::Invocation> plan_shell_script(ScriptCatalog& catalog,
                                                     const languages::Invocation& invocation) {
  const languages::Script& script = *invocation.script;
  if (!script.runner->is_launcher || script.runner->program == "make") return {invocation};
  const languages::CommandTrace trace =
      catalog.get_graph().get_tracer().trace_shell(script.code, languages::get_parent_directory(script.path));
  auto scripts = flatten_trace(catalog, trace);
  if (scripts.empty() || !needs_unavailable_tool(catalog, trace)) return {invocation};
  // The shell script's own working directory is a guess, so each script's paths decide.
  for (languages::Invocation& started : scripts) started.directory.reset();
  return scripts;
}

}  // namespace referee::audit
