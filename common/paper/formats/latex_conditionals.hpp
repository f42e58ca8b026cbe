// Evaluates TeX conditionals. A conditional is resolved if the source determines its value, and then only the
// taken branch is read. Otherwise it is unresolved, and both branches are read.
#pragma once

#include <functional>
#include <set>

#include "paper/formats/latex_macro_table.hpp"

namespace referee::paper {

class LatexConditionals {
 public:
  // `count_work` is called with the number of bytes that each lookahead scans. `macros` must outlive this
  // object.
  LatexConditionals(const MacroTable& macros, std::function<void(std::size_t)> count_work)
      : macros_(macros), count_work_(std::move(count_work)) {}

  // Processes the command `name`, whose arguments are at the start of `source`, if it is an \if variant,
  // \unless, \else, \or, \fi or \repeat. Returns the text to output for it (empty or
  // `kUnresolvedPlaceholder`), or `nullopt` for any other command.
  std::optional<std::string_view> process_command(LatexSource& source, std::string_view name);
  // Returns whether all open conditionals are resolved, so that the current text is certainly typeset.
  [[nodiscard]] bool are_all_resolved() const { return unresolved_count_ == 0; }
  // Returns the value of the boolean switch \if`name`, or `nullopt` if it is undefined or unresolved.
  [[nodiscard]] std::optional<bool> get_switch_value(std::string_view name) const;
  // These two enclose the branches of a command such as \ifthenelse, which takes them as arguments.
  void push_conditional(bool is_resolved);
  void pop_conditional();

 private:
  enum class BranchEnd : std::uint8_t { not_found, at_else, at_fi };

  [[nodiscard]] bool is_known_conditional(std::string_view name) const;
  [[nodiscard]] bool may_be_conditional(std::string_view name, const LatexSource& source) const;
  [[nodiscard]] std::string expand_token(std::string_view token) const;
  [[nodiscard]] std::optional<bool> evaluate_ifx(std::string_view left, std::string_view right) const;
  std::optional<bool> evaluate_test(LatexSource& source, std::string_view name) const;
  BranchEnd find_branch_end(LatexSource& source, bool counts_unknown_conditionals) const;
  // Consumes nothing if the branch has no end.
  BranchEnd skip_branch(LatexSource& source);
  std::optional<std::string_view> begin_conditional(LatexSource& source, std::string_view name,
                                                    bool is_negated);

  const MacroTable& macros_;
  std::function<void(std::size_t)> count_work_;
  std::vector<bool> is_resolved_stack_;  // one element for each open conditional
  std::size_t unresolved_count_ = 0;
  std::set<std::string, std::less<>> non_conditional_names_;  // \if... commands for which no \fi was found
  // Whether to assume that an unknown \if... command in a skipped branch has a matching \fi.
  bool counts_unknown_conditionals_ = true;
  bool negates_next_ = false;
};

}  // namespace referee::paper
