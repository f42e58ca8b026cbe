// Tracks the variables of one traced process: which are tainted by a failed statement, and the effects of
// using each function or formula.
#pragma once

#include <set>

#include "trace.hpp"

namespace referee::audit {

// The index of the failure that something depends on, if there is one.
using Taint = std::optional<std::size_t>;

struct ResolvedEffects {
  StatementEffects effects;  // with those of every definition that the statement uses, transitively
  Taint taint;
  bool reads_unbound = false;                       // a variable that a failed statement did not create
  std::multimap<std::string, std::size_t> writers;  // by variable that it reads, the statements that wrote it
};

class VariableTable {
 public:
  [[nodiscard]] ResolvedEffects resolve_effects(const std::string& scope,
                                                const StatementEffects& effects) const;
  // Returns the names of the variables that are bound and are not functions, formulas or imports.
  [[nodiscard]] std::vector<std::string> list_data_variables() const;

  // Records a statement that succeeded. `effects` must outlive the table.
  void record_assignment(const std::string& scope, const StatementEffects& effects, std::size_t statement);
  // `unbound` are those of `names` that do not exist. Reading one raises an error of its own, so it taints
  // only a statement that catches errors.
  void taint_variables(const std::string& scope, std::span<const std::string> names,
                       std::span<const std::string> unbound, std::size_t failure);

 private:
  struct Variable {
    Taint taint;
    bool is_unbound = false;
    const StatementEffects* definition = nullptr;
    std::vector<std::size_t> writers;
  };

  void collect_effects(const std::string& scope, const StatementEffects& effects, ResolvedEffects& resolved,
                       std::set<const Variable*>& visited) const;

  std::map<std::string, std::map<std::string, Variable>> variables_;  // by name, then by scope
};

}  // namespace referee::audit
