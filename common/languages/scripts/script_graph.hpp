// Which scripts each script sources, imports, includes or starts.
#pragma once

#include "languages/scripts/command_trace.hpp"

namespace referee::languages {

// Unlike Script::has_reference_to, it ignores a name in a message, a label or a docstring. Edges are computed
// on first use.
class ScriptGraph {
 public:
  // `scripts` must outlive the graph.
  explicit ScriptGraph(std::span<const Script> scripts) : index_(scripts), tracer_(index_) {}
  ScriptGraph(const ScriptGraph&) = delete;
  ScriptGraph& operator=(const ScriptGraph&) = delete;

  [[nodiscard]] const ScriptIndex& get_index() const { return index_; }
  [[nodiscard]] CommandTracer& get_tracer() { return tracer_; }
  // Returns `roots`, then their transitive dependencies, each once. A Makefile stands for its default goal.
  [[nodiscard]] ScriptList find_reachable(const ScriptList& roots);

 private:
  const ScriptList& list_dependencies(const Script& script);
  void add_imports(const Script& script, std::string_view code, ScriptList& dependencies) const;
  void add_executed_files(const Script& script, std::string_view code, ScriptList& dependencies);

  ScriptIndex index_;
  CommandTracer tracer_;
  std::map<const Script*, ScriptList> dependencies_;
};

}  // namespace referee::languages
