#include "languages/scripts/makefile.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::languages {
namespace {

constexpr int kMaxExpansionDepth = 16;
constexpr int kMaxPrerequisiteDepth = 200;
constexpr std::size_t kMaxExpansionCost = std::size_t{16} << 20;
constexpr std::size_t kMaxTargetCount = 20'000;

std::vector<std::string> split_make_words(std::string_view text) {
  static const auto word = Regex::compile_jit(R"((?:\\ |\S)++)");
  std::vector<std::string> words;
  for (const RegexMatch& match : word.find_all(text)) words.emplace_back(match[0]);
  return words;
}

// Returns the offset of the first `separator` at or after `offset` that is outside brackets, or the size.
std::size_t find_unbracketed(std::string_view text, char separator, std::size_t offset = 0) {
  for (int depth = 0; offset < text.size() && (depth > 0 || text[offset] != separator); ++offset) {
    if (text[offset] == '(' || text[offset] == '{') ++depth;
    if (text[offset] == ')' || text[offset] == '}') --depth;
  }
  return std::min(offset, text.size());
}

// Returns the part of `word` that the `%` of `pattern` matches.
std::optional<std::string> match_stem(std::string_view pattern, std::string_view word) {
  const std::size_t percent = pattern.find('%');
  if (percent == std::string_view::npos)
    return pattern == word ? std::optional<std::string>("") : std::nullopt;
  if (word.size() < pattern.size() || !word.starts_with(pattern.substr(0, percent)) ||
      !word.ends_with(pattern.substr(percent + 1)))
    return std::nullopt;
  return std::string(word.substr(percent, word.size() - pattern.size() + 1));
}

// Applies a function of make that maps each word by itself. Any other function returns `word`.
std::string transform_word(std::string_view function, std::span<const std::string> arguments,
                           const std::string& word) {
  const std::string first(trim(arguments[0]));
  if (function == "patsubst" && arguments.size() == 3) {
    const auto stem = match_stem(first, word);
    return stem ? replace_all(trim(arguments[1]), "%", *stem) : word;
  }
  if (function == "subst" && arguments.size() == 3 && !first.empty())
    return replace_all(word, first, arguments[1]);
  if (function == "addprefix") return first + word;
  if (function == "addsuffix") return word + first;
  if (function == "notdir") return std::string(get_base_name(word));
  if (function == "dir") return word.contains('/') ? get_parent_directory(word) + "/" : "./";
  if (function == "basename") return word.substr(0, word.size() - get_lowercase_extension(word).size());
  if (function == "filter" || function == "filter-out") {
    const bool matches = std::ranges::any_of(split_make_words(first), [&](const std::string& pattern) {
      return match_stem(pattern, word).has_value();
    });
    return matches == (function == "filter") ? word : "";
  }
  return word;
}

}  // namespace

Makefile::Makefile(const Script& script, const ScriptIndex& index)
    : index_(index),
      directory_(get_parent_directory(script.path)),
      variables_{{"MAKE", "make"}, {"CURDIR", "."}} {
  static const auto define = Regex::compile_jit(R"(^define\s+\K[\w.-]+)");
  static const auto directive = Regex::compile_jit(R"(^\s*(?:ifn?(?:eq|def)|else|endif|-?include)\b)");
  const std::string text = replace_all(replace_all(script.code, "\r", ""), "\\\n", " ");
  std::vector<Rule*> current_rules;
  std::string* defined_value = nullptr;
  for (const auto line : split(text, '\n')) {
    if (defined_value != nullptr) {
      if (trim(line) == "endef") defined_value = nullptr;
      if (defined_value != nullptr) defined_value->append(line) += '\n';
    } else if (line.starts_with('\t') && !current_rules.empty()) {
      for (Rule* rule : current_rules) rule->lines.emplace_back(trim(line));
    } else if (const auto name = define.search(line)) {
      defined_value = &variables_[std::string(*name)];
    } else if (!trim(line).empty() && !directive.match(line)) {
      current_rules = parse_assignment(line) ? std::vector<Rule*>() : parse_rule(line);
    }
  }
}

bool Makefile::parse_assignment(std::string_view line) {
  static const auto assignment =
      Regex::compile_jit(R"(^\s*(?:(?:export|override)\s+)?([\w.-]+)\s*(:*|[?+!])=(.*))");
  const RegexMatch match = assignment.match(line);
  if (!match) return false;
  const std::string value =
      match[2].starts_with(':') ? expand_text(trim(match[3])) : std::string(trim(match[3]));
  const auto [entry, is_new] = variables_.emplace(match[1], "");
  if (match[2] == "+") {
    entry->second += " " + value;
  } else if (match[2] != "?" || is_new) {
    entry->second = value;
  }
  return true;
}

std::vector<Makefile::Rule*> Makefile::parse_rule(std::string_view line) {
  const std::size_t semicolon = find_unbracketed(line, ';');
  const std::string header = replace_all(expand_text(line.substr(0, semicolon)), "::", ":");
  const auto parts = split(header, ':');
  if (parts.size() < 2 || parts.back().contains('=')) return {};
  std::vector<Rule*> rules;
  auto targets = split_make_words(parts[0]);
  std::set<std::string> unique_targets;
  for (const auto& target : targets) {
    if (target.starts_with('.') && !target.contains('/')) continue;
    if (!unique_targets.insert(target).second) continue;
    if (!target.contains('%') && !rules_.contains(target)) targets_.push_back(target);
    Rule& rule = target.contains('%') ? pattern_rules_[target].emplace_back() : rules_[target];
    if (parts.size() > 2) rule.stem = match_stem(trim(parts[1]), target).value_or("");
    for (const auto& word : split_make_words(parts.back())) {
      if (word != "|")
        rule.prerequisites.push_back(parts.size() > 2 ? replace_all(word, "%", rule.stem) : word);
    }
    if (semicolon < line.size()) rule.lines.emplace_back(line.substr(semicolon + 1));
    rules.push_back(&rule);
  }
  return rules;
}

std::string Makefile::get_default_goal() {
  const std::string declared(trim(expand_text("$(.DEFAULT_GOAL)")));
  return declared.empty() && !targets_.empty() ? targets_.front() : declared;
}

// Of several pattern rules that match, one whose first prerequisite is a script is preferred.
Makefile::Rule Makefile::resolve_rule(const std::string& target) const {
  const auto found = rules_.find(target);
  const Rule explicit_rule = found == rules_.end() ? Rule() : found->second;
  Rule best = explicit_rule;
  for (const auto& [pattern, rules] : pattern_rules_) {
    const auto stem = explicit_rule.lines.empty() ? match_stem(pattern, target) : std::nullopt;
    if (!stem) continue;
    for (Rule rule : rules) {
      rule.stem = *stem;
      for (auto& prerequisite : rule.prerequisites) prerequisite = replace_all(prerequisite, "%", *stem);
      const bool has_script =
          !rule.prerequisites.empty() && index_.find_exact(directory_, rule.prerequisites[0]) != nullptr;
      rule.prerequisites.append_range(explicit_rule.prerequisites);
      if (has_script) return rule;
      if (best.lines.empty() && pattern != "%") best = std::move(rule);
    }
  }
  return best;
}

void Makefile::visit_target(const std::string& target, int depth, std::set<std::string>& visited,
                            std::vector<MakeRecipe>& recipes) {
  if (depth > kMaxPrerequisiteDepth || visited.size() > kMaxTargetCount || !visited.insert(target).second)
    return;
  const Rule rule = resolve_rule(target);
  for (const auto& prerequisite : rule.prerequisites) visit_target(prerequisite, depth + 1, visited, recipes);
  const std::string first = rule.prerequisites.empty() ? "" : rule.prerequisites[0];
  for (const auto& [name, value] :
       {std::pair<std::string, std::string>("@", target), {"<", first}, {"*", rule.stem}}) {
    variables_[name] = value;
    variables_[name + "F"] = get_base_name(value);
    variables_[name + "D"] = value.contains('/') ? get_parent_directory(value) : ".";
  }
  variables_["^"] = variables_["?"] = join(rule.prerequisites, " ");
  MakeRecipe recipe{.target = target};
  for (const auto& line : rule.lines) recipe.lines.push_back(expand_text(line));
  recipes.push_back(std::move(recipe));
}

std::vector<MakeRecipe> Makefile::list_recipes(std::span<const std::string> goals) {
  std::set<std::string> visited;
  std::vector<MakeRecipe> recipes;
  if (goals.empty()) visit_target(get_default_goal(), 0, visited, recipes);
  for (const auto& goal : goals) visit_target(goal, 0, visited, recipes);
  return recipes;
}

std::string Makefile::expand_text(std::string_view text, int depth) {
  std::string result;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (depth > kMaxExpansionDepth || ++expansion_cost_ > kMaxExpansionCost) break;
    const bool has_dollar = text[offset] == '$' && offset + 1 < text.size();
    if (has_dollar) ++offset;
    if (!has_dollar || text[offset] == '$') {
      result += text[offset];
    } else if (text[offset] == '(' || text[offset] == '{') {
      const std::size_t end = find_unbracketed(text, text[offset] == '(' ? ')' : '}', offset + 1);
      result += expand_reference(text.substr(offset + 1, end - offset - 1), depth + 1);
      offset = end;
    } else {
      result += expand_reference(text.substr(offset, 1), depth + 1);
    }
  }
  return result;
}

std::string Makefile::expand_reference(std::string_view reference, int depth) {
  static const auto function = Regex::compile_jit(R"(^([a-z-]+)\s+)");
  static const auto substitution = Regex::compile_jit(R"(^([^:]+):([^=]*)=(.*))");
  if (const RegexMatch call = function.match(reference)) {
    std::vector<std::string_view> arguments;
    for (std::size_t start = call.get_end(); start <= reference.size(); start += arguments.back().size() + 1)
      arguments.push_back(reference.substr(start, find_unbracketed(reference, ',', start) - start));
    return call_function(call[1], arguments, depth);
  }
  if (const RegexMatch match = substitution.match(reference))
    return expand_reference(fmt::format("patsubst {0}{1},{0}{2},$({3})", match[2].contains('%') ? "" : "%",
                                        match[2], match[3], match[1]),
                            depth);
  const auto variable = variables_.find(expand_text(reference, depth));
  // The value is copied, since $(call) and $(foreach) assign variables during the expansion.
  return variable == variables_.end() ? "" : expand_text(std::string(variable->second), depth);
}

std::string Makefile::call_function(std::string_view name, std::span<const std::string_view> arguments,
                                    int depth) {
  if (name == "shell" || name == "info" || name == "error" || name == "warning") return "";
  std::vector<std::string> values;
  for (const auto argument : arguments) values.push_back(expand_text(argument, depth));
  if (name == "call") {
    for (std::size_t i = 1; i < values.size(); ++i) variables_[std::to_string(i)] = values[i];
    return expand_reference(trim(values[0]), depth + 1);
  }
  const bool is_loop = name == "foreach" && values.size() == 3;
  std::vector<std::string> results;
  const std::string& word_list = is_loop ? values[1] : values.back();
  for (const auto& word : split_make_words(word_list)) {
    if (expansion_cost_ > kMaxExpansionCost) break;
    if (is_loop) {
      variables_[std::string(trim(values[0]))] = word;
      results.push_back(expand_text(arguments[2], depth));
    } else if (name == "wildcard") {
      for (const Script* script : index_.match_glob(directory_, word)) {
        results.push_back(make_relative_path(directory_, script->path));
        expansion_cost_ += results.back().size();
      }
    } else {
      results.push_back(transform_word(name, values, word));
      expansion_cost_ += results.back().size();
    }
  }
  return join(results, " ");
}

}  // namespace referee::languages
