// Reads the rules of a Makefile without running make, which could execute the package's code.
#pragma once

#include "languages/scripts/script_index.hpp"

namespace referee::languages {

struct MakeRecipe {
  std::string target;
  std::vector<std::string> lines;  // with variables expanded
};

// Understands variables, explicit and pattern rules and the common text functions. Both branches of a
// conditional are read, `$(shell)` is empty, and `$(wildcard)` matches only scripts.
class Makefile {
 public:
  // `index` must outlive this object.
  Makefile(const Script& script, const ScriptIndex& index);

  [[nodiscard]] std::string get_default_goal();
  // Returns the explicit targets in order of definition.
  [[nodiscard]] const std::vector<std::string>& list_targets() const { return targets_; }
  // Returns every target that `make -B GOALS` builds, prerequisites first.
  [[nodiscard]] std::vector<MakeRecipe> list_recipes(std::span<const std::string> goals);

 private:
  struct Rule {
    std::vector<std::string> prerequisites;
    std::vector<std::string> lines;
    std::string stem;
  };

  bool parse_assignment(std::string_view line);
  std::vector<Rule*> parse_rule(std::string_view line);
  [[nodiscard]] Rule resolve_rule(const std::string& target) const;
  void visit_target(const std::string& target, int depth, std::set<std::string>& visited,
                    std::vector<MakeRecipe>& recipes);
  std::string expand_text(std::string_view text, int depth = 0);
  std::string expand_reference(std::string_view reference, int depth);
  std::string call_function(std::string_view name, std::span<const std::string_view> arguments, int depth);

  const ScriptIndex& index_;
  std::string directory_;
  std::map<std::string, std::string, std::less<>> variables_;
  std::map<std::string, Rule> rules_;
  std::map<std::string, std::vector<Rule>> pattern_rules_;
  std::vector<std::string> targets_;
  std::size_t expansion_cost_ = 0;  // bounds the time and memory of recursive variables
};

}  // namespace referee::languages
