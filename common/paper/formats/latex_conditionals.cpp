#include "paper/formats/latex_conditionals.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {

bool LatexConditionals::is_known_conditional(std::string_view name) const {
  constexpr auto kPrimitiveConditionals = std::to_array<std::string_view>(
      {"if", "ifcase", "ifcat", "ifcsname", "ifdefined", "ifdim", "ifeof", "iffalse", "ifhbox", "ifhmode",
       "ifinner", "ifmmode", "ifnum", "ifodd", "iftrue", "ifvbox", "ifvmode", "ifvoid", "ifx"});
  const auto macro = macros_.find_macro(name);
  return macro ? macro->is_alias && macro->body.starts_with("\\if")
               : std::ranges::contains(kPrimitiveConditionals, name);
}

// Packages' commands such as \ifthenelse take their branches as arguments, and have no \fi.
bool LatexConditionals::may_be_conditional(std::string_view name, const LatexSource& source) const {
  static const Regex arguments(R"(^\s*(?:\\[A-Za-z@]+\s*\{[^{}]*\}\s*)?\{)");
  return name.starts_with("if") && name != "iff" && !macros_.find_macro(name) &&
         !non_conditional_names_.contains(name) && !arguments.match(source.remaining.substr(0, 100));
}

std::string LatexConditionals::expand_token(std::string_view token) const {
  const auto macro = token.starts_with('\\') ? macros_.find_macro(token.substr(1)) : nullptr;
  constexpr std::size_t kMaxExpansionBytes = 20;
  return std::string((macro ? std::string_view(macro->body) : token).substr(0, kMaxExpansionBytes));
}

std::optional<bool> LatexConditionals::evaluate_ifx(std::string_view left, std::string_view right) const {
  if (left == right) return true;
  if (!left.starts_with('\\') || !right.starts_with('\\')) return false;
  if (!macros_.find_macro(left.substr(1))) std::swap(left, right);
  const auto left_macro = macros_.find_macro(left.substr(1));
  const auto right_macro = macros_.find_macro(right.substr(1));
  if (left_macro && right.ends_with("undefined")) return false;
  // After \edef, TeX compares the expanded body, which is not computed here.
  const auto has_literal_body = [&](const LatexMacro& macro) {
    count_work_(macro.size());
    return !macro.is_alias && !(macro.bound_version && macro.body.contains("\\")) &&
           macro.body != kUnresolvedPlaceholder;
  };
  if (!left_macro || !has_literal_body(*left_macro)) return std::nullopt;
  if (right == "\\empty" || right == "\\@empty") return left_macro->body.empty();
  if (!right_macro || !has_literal_body(*right_macro)) return std::nullopt;
  return left_macro->body == right_macro->body;
}

std::optional<bool> LatexConditionals::evaluate_test(LatexSource& source, std::string_view name) const {
  // Both branches of \ifmmode are assumed to typeset the same text.
  if (name == "iffalse" || name == "iftrue" || name == "ifmmode") return name != "iffalse";
  if (name == "ifdefined" && macros_.find_macro(replace_all(source.consume_argument().remaining, "\\", "")))
    return true;
  if (name == "ifcsname") source.consume_until("\\endcsname");
  if (name == "if" || name == "ifx") {
    const std::string_view left = source.consume_argument().remaining;
    const std::string_view right = source.consume_argument().remaining;
    if (name == "ifx")
      return left == "\\csname" || right == "\\csname" ? std::nullopt : evaluate_ifx(left, right);
    if (expand_token(left).size() == 1 && expand_token(right).size() == 1)
      return expand_token(left) == expand_token(right);
  }
  static const Regex comparison(R"(^(-?\d+|\\[A-Za-z@]+)\s*([<=>])\s*(-?\d+|\\[A-Za-z@]+)\s?)");
  static const Regex integer(R"(^-?\d{1,9}$)");
  const RegexMatch test = name == "ifnum" ? comparison.match(source.remaining.substr(0, 100)) : RegexMatch();
  if (!test) return std::nullopt;
  source.consume_bytes(test.get_end());
  const std::string left = expand_token(test[1]);
  const std::string right = expand_token(test[3]);
  if (!integer.match(left) || !integer.match(right)) return std::nullopt;
  const auto order = std::stol(left) <=> std::stol(right);
  return test[2] == (std::is_lt(order) ? "<" : std::is_gt(order) ? ">" : "=");
}

LatexConditionals::BranchEnd LatexConditionals::find_branch_end(LatexSource& source,
                                                                bool counts_unknown_conditionals) const {
  std::string_view name;
  for (int depth = 0; !source.remaining.empty();) {
    count_work_(source.consume_bytes(source.remaining.find_first_of("\\%")).remaining.size());
    if (source.remaining.starts_with('%')) {
      count_work_(source.consume_until("\n").remaining.size());
      continue;
    }
    source.consume_bytes(1);
    const bool is_operand = name == "newif" || name == "ifx" || name == "ifdefined";
    name = source.consume_command_name();
    const bool is_closing = name == "fi" || name == "repeat";
    if (depth == 0 && (is_closing || name == "else"))
      return is_closing ? BranchEnd::at_fi : BranchEnd::at_else;
    if (is_closing) --depth;
    if (!is_operand &&
        (is_known_conditional(name) || (counts_unknown_conditionals && may_be_conditional(name, source))))
      ++depth;
  }
  return BranchEnd::not_found;
}

LatexConditionals::BranchEnd LatexConditionals::skip_branch(LatexSource& source) {
  for (const bool counts_unknown_conditionals : {true, false}) {
    LatexSource lookahead = source;
    const BranchEnd branch_end = counts_unknown_conditionals && !counts_unknown_conditionals_
                                     ? BranchEnd::not_found
                                     : find_branch_end(lookahead, counts_unknown_conditionals);
    if (branch_end == BranchEnd::not_found) continue;
    counts_unknown_conditionals_ = counts_unknown_conditionals;
    source = lookahead;
    return branch_end;
  }
  return BranchEnd::not_found;
}

std::optional<bool> LatexConditionals::get_switch_value(std::string_view name) const {
  const std::string value = expand_token(fmt::format("\\if{}", name));
  const bool is_set = !name.empty() && std::ranges::contains(std::array{"\\iftrue", "\\iffalse"}, value);
  return is_set ? std::optional(value == "\\iftrue") : std::nullopt;
}

void LatexConditionals::push_conditional(bool is_resolved) {
  is_resolved_stack_.push_back(is_resolved);
  unresolved_count_ += is_resolved ? 0 : 1;
}

void LatexConditionals::pop_conditional() {
  if (is_resolved_stack_.empty()) return;
  unresolved_count_ -= is_resolved_stack_.back() ? 0 : 1;
  is_resolved_stack_.pop_back();
}

std::optional<std::string_view> LatexConditionals::begin_conditional(LatexSource& source,
                                                                     std::string_view name, bool is_negated) {
  source.skip_space();
  const auto test_value = evaluate_test(source, name);
  if (test_value) {
    if (*test_value != is_negated || skip_branch(source) == BranchEnd::at_else) push_conditional(true);
    source.skip_space();
    return "";
  }
  LatexSource lookahead = source;
  const BranchEnd branch_end = skip_branch(lookahead);
  if (branch_end == BranchEnd::not_found) {
    non_conditional_names_.emplace(name);
    return std::nullopt;
  }
  push_conditional(false);
  // Short branches are alternative wordings within one sentence, so the placeholder must precede the first
  // one too.
  constexpr std::size_t kMaxInlineBranchBytes = 100;
  return branch_end == BranchEnd::at_else &&
                 source.remaining.size() - lookahead.remaining.size() < kMaxInlineBranchBytes
             ? kUnresolvedPlaceholder
             : "";
}

std::optional<std::string_view> LatexConditionals::process_command(LatexSource& source,
                                                                   std::string_view name) {
  if (name == "unless") {
    negates_next_ = true;
  } else if (name == "else" || name == "or") {
    if (is_resolved_stack_.empty() || !is_resolved_stack_.back()) return kUnresolvedPlaceholder;
    skip_branch(source);
    pop_conditional();
  } else if (name == "fi" || name == "repeat") {
    pop_conditional();
  } else if (!macros_.find_macro(name) && (is_known_conditional(name) || may_be_conditional(name, source))) {
    return begin_conditional(source.get_active_source(), name, std::exchange(negates_next_, false));
  } else {
    return std::nullopt;
  }
  source.skip_space();
  return "";
}

}  // namespace referee::paper
