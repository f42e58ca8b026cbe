#include "paper/formats/latex_macro_table.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {

MacroTable::MacroDefinition MacroTable::find_definition(std::string_view name) const {
  const auto found = history_.find(name);
  if (found == history_.end()) return {};
  const auto& definitions = found->second;
  if (definitions.back().version >= hidden_versions_.second) return definitions.back();
  const auto later =
      std::ranges::lower_bound(definitions, hidden_versions_.first, {}, &MacroDefinition::version);
  return later == definitions.begin() ? MacroDefinition() : *(later - 1);
}

MacroTable::MacroPointer MacroTable::find_macro(std::string_view name) const {
  return find_definition(name).macro;
}

void MacroTable::append_definition(const std::string& name, MacroDefinition definition) {
  definition.version = current_version_++;
  history_[name].push_back(std::move(definition));
}

void MacroTable::set_macro(const std::string& name, LatexMacro macro, bool is_global) {
  if (!shadowed_by_group_.empty() && !is_global)
    shadowed_by_group_.back().try_emplace(name, find_definition(name));
  append_definition(name,
                    {.macro = std::make_shared<const LatexMacro>(std::move(macro)), .is_global = is_global});
}

void MacroTable::close_group() {
  if (shadowed_by_group_.empty()) return;
  for (const auto& [name, previous] : shadowed_by_group_.back()) {
    const MacroDefinition current = find_definition(name);
    if (!current.is_global)
      append_definition(
          name, previous.macro ? previous : MacroDefinition{.macro = current.macro, .is_out_of_scope = true});
  }
  shadowed_by_group_.pop_back();
}

std::size_t MacroTable::define_macro(LatexSource& source, std::string_view defining_command,
                                     bool is_certain) {
  if (defining_command == "global") {
    static const Regex definition(
        R"(^\s*\\(?:[egx]?def|let|long|protected|expandafter|[A-Za-z@]+(?:true|false))\b)");
    is_next_global_ = static_cast<bool>(definition.match(source.remaining.substr(0, 100)));
    return 0;
  }
  const bool is_global =
      std::exchange(is_next_global_, false) || defining_command == "gdef" || defining_command == "xdef";
  source.consume_character('*');
  std::string name_token(trim(source.consume_argument().remaining));
  if (name_token == "\\csname")
    name_token = fmt::format("\\{}", trim(source.consume_until("\\endcsname").remaining));
  const bool is_switch =
      std::ranges::contains(std::array{"newbool", "newboolean", "newtoggle"}, defining_command);
  if (is_switch) name_token.insert(0, "if");
  const std::string name(name_token.substr(name_token.starts_with('\\') ? 1 : 0));
  if (defining_command == "newif" || is_switch) {
    if (!name.starts_with("if")) return 0;
    set_macro(name, {.body = "\\iffalse", .is_alias = true});
    for (const auto* value : {"true", "false"})
      set_macro(name.substr(2) + value, {.body = fmt::format(R"(\let\{}\if{})", name, value)});
    return 5 * name.size();
  }
  LatexMacro macro = LatexMacro::parse_definition(source, defining_command);
  if (defining_command == "edef" || defining_command == "xdef") {
    const MacroPointer copied = macro.body.starts_with('\\') ? find_macro(macro.body.substr(1)) : nullptr;
    if (copied && !copied->is_alias && copied->parameter_count + macro.parameter_count == 0) macro = *copied;
    macro.bound_version = macro.bound_version.value_or(current_version_);
  }
  // \let copies the current definition, which lets a redefinition of a command call the original.
  if (macro.is_alias) aliases_[macro.body.substr(1)] = name_token;
  if (const MacroPointer aliased_macro = macro.is_alias ? find_macro(macro.body.substr(1)) : nullptr)
    macro = *aliased_macro;
  const auto alias = aliases_.find(name);
  macro.wraps_original = alias != aliases_.end() && macro.body.contains(alias->second);
  std::size_t size = macro.size();
  const MacroDefinition previous = find_definition(name);
  const bool is_defined = previous.macro && !previous.is_out_of_scope;
  if (defining_command.ends_with("environment")) {
    const std::string_view end_code = source.consume_argument().remaining;
    size += end_code.size();
    set_macro("end" + name, {.body = std::string(end_code)});
  } else if (!name_token.starts_with('\\') || (defining_command == "providecommand" && is_defined)) {
    return size;
  } else if (!is_certain && is_defined && previous.macro->body != macro.body && macro.parameter_count == 0) {
    // \ifeof is never resolved, so an alias of it makes the switch unresolved.
    macro = {.body = std::string(name.starts_with("if") ? "\\ifeof" : kUnresolvedPlaceholder),
             .is_alias = name.starts_with("if")};
  }
  set_macro(name, std::move(macro), is_global);
  return size;
}

}  // namespace referee::paper
