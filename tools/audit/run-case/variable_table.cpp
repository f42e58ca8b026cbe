#include "variable_table.hpp"

#include <algorithm>

namespace referee::audit {
namespace {

constexpr std::size_t kMaxDefinitionsUsed = 2000;

bool catches_errors(const StatementEffects& effects) {
  constexpr std::array<std::string_view, 8> kHandlers{"try",      "tryCatch", "exists",  "get0",
                                                      "possibly", "safely",   "globals", "locals"};
  return std::ranges::find_first_of(effects.calls, kHandlers) != effects.calls.end();
}

}  // namespace

void VariableTable::collect_effects(const std::string& scope, const StatementEffects& effects,
                                    ResolvedEffects& resolved, std::set<const Variable*>& visited) const {
  StatementEffects& combined = resolved.effects;
  combined.reads.append_range(effects.reads);
  combined.calls.append_range(effects.calls);
  combined.strings.append_range(effects.strings);
  combined.string_calls.append_range(effects.string_calls);
  combined.string_calls.resize(combined.strings.size());
  // Calling a function does not assign the function's own name.
  std::ranges::copy_if(effects.writes, std::back_inserter(combined.writes), [&](const std::string& name) {
    return effects.is_definition != true || !std::ranges::contains(effects.overwrites, name);
  });
  if (effects.modifies_arguments == true) combined.modifies_arguments = true;
  if (effects.has_unknown_writes == true) combined.has_unknown_writes = true;

  const auto visit = [&](const std::string& name, bool is_attribute, bool is_call) {
    const auto scopes = variables_.find(name);
    if (scopes == variables_.end()) return;
    const bool is_local = !is_attribute && scopes->second.contains(scope);
    for (const auto& [owner, variable] : scopes->second) {
      // R looks past a variable that is no function when it looks for one to call.
      const bool is_skipped =
          (owner == scope) != is_local || (is_call && variable.definition == nullptr && !variable.is_unbound);
      if (is_skipped || !visited.insert(&variable).second) continue;
      for (const std::size_t writer : variable.writers) resolved.writers.emplace(name, writer);
      resolved.reads_unbound = resolved.reads_unbound || variable.is_unbound;
      if (!resolved.taint && (!variable.is_unbound || (!is_call && catches_errors(effects))))
        resolved.taint = variable.taint;
      if (variable.definition != nullptr && visited.size() < kMaxDefinitionsUsed)
        collect_effects(owner, *variable.definition, resolved, visited);
    }
  };
  for (const auto& name : effects.reads) visit(name, false, false);
  for (const auto& name : effects.attributes) visit(name, true, false);
  for (const auto& name : effects.calls) visit(name, false, true);
}

ResolvedEffects VariableTable::resolve_effects(const std::string& scope,
                                               const StatementEffects& effects) const {
  ResolvedEffects resolved;
  std::set<const Variable*> visited;
  if (effects.is_definition != true) collect_effects(scope, effects, resolved, visited);
  if (resolved.effects.modifies_arguments == true) resolved.effects.writes.append_range(effects.arguments);
  // A call such as sys.path.append_code_point() changes no data.
  std::erase_if(resolved.effects.writes, [&](const std::string& name) {
    const auto scopes = variables_.find(name);
    return scopes != variables_.end() && std::ranges::all_of(scopes->second, [](const auto& entry) {
             return entry.second.definition != nullptr && entry.second.definition->is_import.value_or(false);
           });
  });
  resolved.effects.writes.append_range(effects.overwrites);
  return resolved;
}

std::vector<std::string> VariableTable::list_data_variables() const {
  std::vector<std::string> names;
  for (const auto& [name, scopes] : variables_) {
    if (std::ranges::any_of(scopes, [](const auto& entry) {
          return entry.second.definition == nullptr && !entry.second.is_unbound;
        }))
      names.push_back(name);
  }
  return names;
}

void VariableTable::record_assignment(const std::string& scope, const StatementEffects& effects,
                                      std::size_t statement) {
  for (const auto& name : effects.overwrites)
    variables_[name][scope] = {.definition = effects.is_definition == true ? &effects : nullptr};
  const NameList& written_names = effects.is_definition == true ? effects.overwrites : effects.writes;
  for (const auto& name : written_names) {
    // A statement that changes a part of a variable also reads it, so the last writer leads to the others.
    auto& writers = variables_[name][scope].writers;
    if (std::ranges::contains(effects.reads, name)) writers.clear();
    writers.push_back(statement);
  }
}

void VariableTable::taint_variables(const std::string& scope, std::span<const std::string> names,
                                    std::span<const std::string> unbound, std::size_t failure) {
  for (const auto& name : names) {
    auto& scopes = variables_[name];
    const bool is_unbound = std::ranges::contains(unbound, name);
    // A name that this scope has not assigned may be an outer scope's variable, changed in place.
    const bool is_inherited = !scopes.contains(scope) && !is_unbound;
    scopes[scope].is_unbound = is_unbound;
    for (auto& [owner, variable] : scopes) {
      if (owner == scope || is_inherited) variable.taint = failure;
    }
  }
}

}  // namespace referee::audit
