#include "audit/planning/readme.hpp"

#include <algorithm>

#include "audit/planning/make_goals.hpp"
#include "audit/planning/ordering.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

std::pair<std::string, std::string> read_readme(const ScriptCatalog& catalog) {
  return catalog.read_shallowest_file({"readme", "readme.md", "readme.txt", "readme.rst"});
}

const languages::Script* find_readme_script(ScriptCatalog& catalog, const std::string& directory,
                                            std::string_view name) {
  if (const languages::Script* exact = catalog.get_graph().get_index().find_exact(directory, name))
    return exact;
  if (catalog.get_policy().find_runner_for_script(name) == nullptr) return nullptr;
  languages::ScriptList matches =
      catalog.list_scripts({ScriptRole::analysis, ScriptRole::obsolete, ScriptRole::helper});
  const std::string suffix = to_lower(fmt::format("/{}", name.starts_with("./") ? name.substr(2) : name));
  std::erase_if(matches, [&](const languages::Script* script) {
    return !to_lower("/" + script->path).ends_with(suffix);
  });
  if (matches.size() > 1)
    std::erase_if(matches, [&](const languages::Script* script) {
      return catalog.get_role(*script) != ScriptRole::analysis;
    });
  return matches.size() == 1 ? matches[0] : nullptr;
}

class ReadmeParser {
 public:
  ReadmeParser(ScriptCatalog& catalog, std::string directory)
      : catalog_(catalog), directory_(std::move(directory)) {}

  void parse_line(std::string_view line) {
    static const auto negation = Regex::compile_jit(
        R"((?i)\b(?:do not|don't|no need|need not|deprecated|obsolete|optional|no longer)\b|/path/to/)");
    static const auto alternative =
        Regex::compile_jit(R"((?i)\b(?:either|alternatively)\b|\binstead\b(?! of)|\.\w+\W*\sor\s|^\W*or\b)");
    if (negation.match(line)) return;
    const std::size_t previous_count = invocations_.size();
    add_make_goals(line);
    add_scripts(line);
    if (invocations_.size() > std::max<std::size_t>(previous_count, 1) && alternative.match(line))
      are_alternatives_ = true;
  }

  Selection finish() {
    remove_covered_invocations();
    if (std::ranges::all_of(invocations_, [&](const languages::Invocation& invocation) {
          return catalog_.get_role(*invocation.script) == ScriptRole::helper;
        }))
      return {};
    // A list that only describes numbered files may use the word "runs" for just some of them.
    if (!has_instruction_ && std::ranges::all_of(invocations_, [](const languages::Invocation& invocation) {
          return get_script_number(*invocation.script).has_value();
        }))
      return {};
    are_alternatives_ = are_alternatives_ && invocations_.size() > 1 && !has_make_goal_;
    return {.invocations = std::move(invocations_),
            .reason = "The README says to run it.",
            .is_ordered = true,
            .shares_session = shares_session_ && !has_make_goal_,
            .are_alternatives = are_alternatives_};
  }

 private:
  // An R helper may prepare the session, or plot the objects that an earlier script left in it.
  [[nodiscard]] bool is_instructable(const languages::Script& script) const {
    const ScriptRole role = catalog_.get_role(script);
    return role == ScriptRole::analysis || role == ScriptRole::obsolete ||
           (role == ScriptRole::helper && script.runner->session_runner &&
            !languages::get_stem(script.path).contains("install"));
  }

  void add_invocation(const languages::Invocation& invocation) {
    const bool is_repeated = std::ranges::any_of(invocations_, [&](const languages::Invocation& other) {
      return other.script == invocation.script &&
             (other.arguments == invocation.arguments || !invocation.directory);
    });
    if (!is_repeated) invocations_.push_back(invocation);
  }

  void add_make_goals(std::string_view line) {
    static const auto make_command = Regex::compile_jit(
        R"((?:^|[`$]|&&)\s*make((?: +(?:-j ?\d*|-[Bks]|\w+=[^\s`]+))*+)((?: +[\w./-]+)*)(?=`|\s*(?:$|#|&&)))");
    for (const RegexMatch& command : make_command.find_all(line)) {
      const languages::Script* makefile = find_readme_script(catalog_, directory_, "Makefile");
      if (makefile == nullptr) return;
      auto goals = split_command(command[2]);
      if (goals.empty()) goals.emplace_back();
      for (const auto& goal : goals) {
        for (const languages::Invocation& invocation : plan_make_goal(catalog_, *makefile, goal)) {
          add_invocation(invocation);
          has_make_goal_ = has_instruction_ = true;
        }
      }
    }
  }

  void add_scripts(std::string_view line) {
    static const auto verb = Regex::compile_jit(
        R"((?i)(?<![\w/.-])(?:run|execute|source|knit|render|launch|master|main\s(?:script|file))|(?:^|[`$>]|&&)\s*(?:Rscript|python3?|node|bash|sh|R\sCMD|\./))");
    static const auto file_name =
        Regex::compile_jit(R"([\w./-]+\.[A-Za-z]{1,5}\b((?: +--?[\w=./-]+(?: +[\w./]+)?)*(?=`|\s*$))?)");
    const RegexMatch instruction = verb.match(line);
    if (!instruction) return;
    for (const RegexMatch& name : file_name.find_all(line)) {
      const languages::Script* script =
          find_readme_script(catalog_, directory_, name[0].substr(0, name[0].size() - name[1].size()));
      if (script == nullptr || !is_instructable(*script)) continue;
      if (!line.contains("Rscript")) shares_session_ = true;
      has_instruction_ = has_instruction_ || instruction.get_start() <= name.get_start();
      add_invocation({script, std::nullopt,
                      script->runner->command_prefix ? std::vector<std::string>() : split_command(name[1])});
    }
  }

  // Removes each script that another listed script runs, and each goal whose scripts another goal includes.
  void remove_covered_invocations() {
    languages::ScriptList scripts;
    std::vector<std::set<const languages::Script*>> goal_scripts;
    std::vector<languages::Invocation> retained;
    for (const languages::Invocation& invocation : invocations_) {
      const bool is_make = invocation.script->runner->program == "make";
      goal_scripts.emplace_back(
          std::from_range, is_make ? list_reached_scripts(catalog_, invocation) : languages::ScriptList());
      if (!is_make) scripts.push_back(invocation.script);
    }
    scripts = catalog_.remove_nested(scripts);
    for (std::size_t i = 0; i < invocations_.size(); ++i) {
      const languages::Invocation& invocation = invocations_[i];
      const bool is_make = invocation.script->runner->program == "make";
      bool is_covered =
          !is_make && !invocation.directory && !std::ranges::contains(scripts, invocation.script);
      for (std::size_t j = 0; j < invocations_.size(); ++j) {
        is_covered = is_covered || (is_make ? std::ranges::includes(goal_scripts[j], goal_scripts[i]) &&
                                                  (j < i || goal_scripts[j] != goal_scripts[i])
                                            : goal_scripts[j].contains(invocation.script));
      }
      if (!is_covered) retained.push_back(invocation);
    }
    invocations_ = std::move(retained);
  }

  ScriptCatalog& catalog_;
  std::string directory_;
  std::vector<languages::Invocation> invocations_;
  bool are_alternatives_ = false;
  bool has_make_goal_ = false;
  bool shares_session_ = false;   // false if every script is given as an Rscript command
  bool has_instruction_ = false;  // a verb precedes a script's name
};

}  // namespace

void exclude_forbidden_scripts(ScriptCatalog& catalog) {
  static const auto prohibition = Regex::compile_jit(
      R"((?i)\b(?:do not|don't|never|no need to|need not)(?: need to)? (?:re-?)?(?:run|execute)[ `*"']+([\w./-]+\.\w++)(?![ `*"']*(?:directly|before|until|unless|without|alone|twice|from|in\b))|([\w./-]+\.\w+)[ `*"':(-]+(?:is )?(?:deprecated|obsolete))");
  const auto [directory, text] = read_readme(catalog);
  for (const RegexMatch& match : prohibition.find_all(text)) {
    if (const languages::Script* script =
            find_readme_script(catalog, directory, match[match.has_group(1) ? 1 : 2]))
      catalog.exclude_script(*script);
  }
}

Selection select_from_readme(ScriptCatalog& catalog) {
  const auto [directory, text] = read_readme(catalog);
  ReadmeParser parser(catalog, directory);
  for (const auto line : split(text, '\n')) parser.parse_line(line);
  return parser.finish();
}

}  // namespace referee::audit
