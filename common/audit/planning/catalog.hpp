// Classifies the scripts of a package by what running each of them would do.
#pragma once

#include "languages/scripts/script_facts.hpp"
#include "languages/scripts/script_graph.hpp"

namespace referee::audit {

enum class ScriptRole : std::uint8_t {
  excluded,  // a scraper, a test, slides and the like: never planned
  supplier,  // a stage of data collection, or a check: planned only if it writes an input that is missing
  obsolete,  // planned only if the README or a Makefile names it
  helper,    // uses no data, or only defines functions
  analysis,
};

// The effects of a script together with those of the scripts that it reaches.
struct ScriptEffects {
  languages::ScriptList reachable;
  languages::FileAccess files;
  bool fits_model = false;
  bool uses_data = false;
  bool only_defines_functions = false;
};

class ScriptCatalog {
 public:
  // The first three arguments must outlive the catalog. Scripts outside the directory `project` are excluded.
  ScriptCatalog(const languages::RunPolicy& policy, const Tree& source,
                std::span<const languages::Script> scripts, std::string project);

  [[nodiscard]] const languages::RunPolicy& get_policy() const { return policy_; }
  [[nodiscard]] const Tree& get_source() const { return source_; }
  [[nodiscard]] const std::string& get_project() const { return project_; }
  [[nodiscard]] languages::ScriptGraph& get_graph() { return graph_; }
  [[nodiscard]] const languages::ScriptFacts& get_facts(const languages::Script& script) {
    return analyzer_.get_facts(script);
  }
  [[nodiscard]] const ScriptEffects& get_effects(const languages::Script& script);
  [[nodiscard]] ScriptRole get_role(const languages::Script& script) const;
  void exclude_script(const languages::Script& script) { roles_[&script] = ScriptRole::excluded; }

  // Returns the scripts that have one of `roles`, in path order.
  [[nodiscard]] languages::ScriptList list_scripts(std::initializer_list<ScriptRole> roles) const;
  // Returns the scripts that are not excluded and that write, or reach one that writes, the file `name`.
  [[nodiscard]] languages::ScriptList list_writers(std::string_view name) const;
  // Returns `scripts` without those that another of them runs, and without a notebook that repeats a script.
  [[nodiscard]] languages::ScriptList remove_nested(languages::ScriptList scripts);
  [[nodiscard]] bool has_model(const languages::ScriptList& scripts);
  [[nodiscard]] bool is_in_project(std::string_view path) const;
  // `name` is a base name in lower case.
  [[nodiscard]] bool is_source_file(std::string_view name) const { return source_file_names_.contains(name); }
  [[nodiscard]] bool is_data_file(std::string_view name) const;
  // Returns the directory and text of the shallowest file that has one of the lower-case `names`.
  [[nodiscard]] std::pair<std::string, std::string> read_shallowest_file(
      std::initializer_list<std::string_view> names) const;

 private:
  void add_called_functions(const languages::Script& script, ScriptEffects& effects);
  [[nodiscard]] bool is_collector(const languages::Script& script);
  [[nodiscard]] bool is_test_or_presentation(const languages::Script& script) const;
  [[nodiscard]] bool rebuilds_data_from_missing_input(const languages::Script& script);
  void assign_roles();
  void demote_suppliers(const std::set<std::string>& collector_directories);

  const languages::RunPolicy& policy_;
  const Tree& source_;
  std::span<const languages::Script> scripts_;
  std::string project_;
  languages::ScriptGraph graph_;
  languages::ScriptAnalyzer analyzer_;
  Regex network_code_;
  Regex scraper_code_;
  Regex excluded_code_;
  languages::NameSet source_file_names_;
  std::map<std::string, languages::ScriptList, std::less<>> writers_;
  std::map<const languages::Script*, ScriptEffects> effects_;
  std::map<const languages::Script*, ScriptRole> roles_;
};

}  // namespace referee::audit
