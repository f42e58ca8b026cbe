// The table of user-defined LaTeX macros, with TeX's group scoping. Each definition increments the table's
// version. Earlier versions stay available for \edef and for deferred footnotes.
#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "paper/formats/latex_macro.hpp"

namespace referee::paper {

// Output where the source does not determine what is typeset, so that no statistic is parsed across that
// point.
inline constexpr std::string_view kUnresolvedPlaceholder = "[?]";

class MacroTable {
 public:
  using MacroPointer = std::shared_ptr<const LatexMacro>;

  // Returns null if `name`, without its backslash, is undefined.
  [[nodiscard]] MacroPointer find_macro(std::string_view name) const;

  // Consumes the definition that follows `defining_command` in `source`, stores it, and returns its size in
  // bytes. `is_certain` is false inside an unresolved conditional: a conflicting redefinition of a macro
  // without parameters then makes it expand to `kUnresolvedPlaceholder`.
  std::size_t define_macro(LatexSource& source, std::string_view defining_command, bool is_certain);
  void open_group() { shadowed_by_group_.emplace_back(); }
  void close_group();

  [[nodiscard]] std::size_t get_current_version() const { return current_version_; }
  // Returns the version that the innermost `run_at_version` call selected, or 0 outside one.
  [[nodiscard]] std::size_t get_lookup_version() const { return hidden_versions_.first; }
  // Calls `function` with the definitions made since `version` hidden. Those that `function` makes are
  // visible.
  template <class Function>
  void run_at_version(std::size_t version, const Function& function) {
    const auto previous_range = std::exchange(hidden_versions_, {version, current_version_});
    function();
    hidden_versions_ = previous_range;
  }

 private:
  struct MacroDefinition {
    MacroPointer macro;
    bool is_global = false;
    // Its group has closed. It is retained because the braces may have delimited an unknown command's
    // argument instead of a group.
    bool is_out_of_scope = false;
    std::size_t version = 0;
  };

  [[nodiscard]] MacroDefinition find_definition(std::string_view name) const;
  void set_macro(const std::string& name, LatexMacro macro, bool is_global = false);
  void append_definition(const std::string& name, MacroDefinition definition);

  std::map<std::string, std::vector<MacroDefinition>, std::less<>> history_;
  std::map<std::string, std::string, std::less<>> aliases_;
  // For each open group, the definitions to restore when it closes.
  std::vector<std::map<std::string, MacroDefinition>> shadowed_by_group_;
  // A half-open range.
  std::pair<std::size_t, std::size_t> hidden_versions_;
  std::size_t current_version_ = 0;
  bool is_next_global_ = false;
};

}  // namespace referee::paper
