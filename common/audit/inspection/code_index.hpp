// Indexes a package's scripts by the files that they name, to attribute a run's files to scripts.
#pragma once

#include "audit/schema/run.hpp"
#include "languages/scripts/script_facts.hpp"

namespace referee::audit {

class CodeIndex {
 public:
  // `policy` and `scripts` must outlive the index. `plan` is the command that was run, if any.
  CodeIndex(const languages::RunPolicy& policy, std::span<const languages::Script> scripts,
            const std::optional<Command>& plan);

  [[nodiscard]] const languages::RunPolicy& get_policy() const { return policy_; }
  [[nodiscard]] std::span<const languages::Script> get_scripts() const { return scripts_; }
  [[nodiscard]] const languages::FileAccess& get_file_access(const languages::Script& script) const {
    return file_access_.at(&script);
  }
  [[nodiscard]] const languages::ScriptList& get_planned_scripts() const { return planned_scripts_; }
  [[nodiscard]] bool is_planned(std::string_view script_path) const {
    return planned_paths_.contains(script_path);
  }

  // Returns the paths of the scripts that write the file `path`, going by its base name or its stem. Planned
  // scripts take precedence over the others.
  [[nodiscard]] std::vector<std::string> find_writers(std::string_view path) const;
  // Returns the planned scripts that wrote `output`, which the run is known to have written. That is a path,
  // "stdout" or "stderr".
  [[nodiscard]] std::vector<std::string> attribute_output(std::string_view output) const;

 private:
  using ScriptPathMap = std::map<std::string, std::set<std::string>, std::less<>>;

  void add_script(const languages::Script& script, const languages::FileAccess& access);

  const languages::RunPolicy& policy_;
  std::span<const languages::Script> scripts_;
  languages::ScriptList planned_scripts_;
  languages::NameSet planned_paths_;
  std::vector<std::string> planned_programs_;  // the planned scripts, without launchers and profiles
  std::map<const languages::Script*, languages::FileAccess> file_access_;
  languages::NameSet plotting_scripts_;
  ScriptPathMap writers_by_name_;  // scripts that pass the base name to a known writing function
  ScriptPathMap scripts_by_name_;  // scripts that have the base name or stem in a string, and do not read it
};

}  // namespace referee::audit
