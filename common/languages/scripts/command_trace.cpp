#include "languages/scripts/command_trace.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::languages {
namespace {

constexpr int kMaxShellDepth = 8;
constexpr std::size_t kMaxExpandedWordCount = 4000;
constexpr std::size_t kMaxWordBytes = 4000;

using ShellVariables = std::map<std::string, std::vector<std::string>, std::less<>>;

// Returns `word` once for each value of the loop variables in it. An unknown variable is left as it is.
std::vector<std::string> expand_shell_word(const std::string& word, const ShellVariables& variables) {
  static const auto reference = Regex::compile_jit(R"(\$(?|\{(\w+)(?:\[@\])?\}|(\w+)))");
  std::vector<std::string> results{word};
  for (const RegexMatch& match : reference.find_all(word)) {
    const auto variable = variables.find(match[1]);
    if (variable == variables.end()) continue;
    std::vector<std::string> expanded;
    for (const auto& result : results) {
      for (const auto& value : variable->second) {
        if (expanded.size() < kMaxExpandedWordCount && result.size() + value.size() < kMaxWordBytes)
          expanded.push_back(replace_all(result, match[0], value));
      }
    }
    results = std::move(expanded);
  }
  return results;
}

// Returns the words of one simple command from its program on. Leading assignments go to `variables`.
std::vector<std::string> parse_simple_command(std::string_view text, ShellVariables& variables) {
  static const auto prefix =
      Regex::compile_jit(R"(^(?:do|then|else|elif|if|time|env|nohup|nice|exec|\{|!|)$)");
  static const auto assignment = Regex::compile_jit(R"(^(\w+)=(.*))");
  static const auto substitution = Regex::compile_jit(R"(\$(\((?:[^()]++|(?1))*+\))|`[^`]*`)");
  text.remove_prefix(std::min(text.find_first_not_of("@+- \t"), text.size()));
  // The output of a command substitution is unknown, and its words are not those of this command.
  std::string command(text);
  for (const RegexMatch& match : substitution.find_all(text)) command = replace_all(command, match[0], "$_");
  std::vector<std::string> words;
  for (const auto& word : split_command(command)) {
    if (const RegexMatch match = words.empty() ? assignment.match(word) : RegexMatch()) {
      variables[std::string(match[1])] = expand_shell_word(std::string(match[2]), variables);
    } else if (!words.empty() || !prefix.match(word)) {
      words.append_range(expand_shell_word(word, variables));
    }
  }
  return words;
}

bool is_redirection(std::string_view word) { return word.contains('>') || word.starts_with('<'); }

}  // namespace

Makefile& CommandTracer::load_makefile(const Script& script) {
  return makefiles_.try_emplace(&script, script, index_).first->second;
}

CommandTrace CommandTracer::trace_shell(std::string_view text, const std::string& directory) {
  CommandTrace trace;
  visited_goals_.clear();
  add_shell(text, directory, trace);
  return trace;
}

CommandTrace CommandTracer::trace_make(const Script& makefile, std::span<const std::string> goals) {
  CommandTrace trace;
  visited_goals_.clear();
  add_make(makefile, goals, trace);
  return trace;
}

void CommandTracer::add_shell(std::string_view text, std::string directory, CommandTrace& trace) {
  static const auto token = Regex::compile_jit(
      R"((?s)[()]|(?:"(?:[^"\\]++|\\.)*+"|'[^']*+'|\\.|[$=](\((?:[^()]++|(?1))*+\))|>&|[^;&|()\n])++)");
  if (depth_ == kMaxShellDepth) return;
  ++depth_;
  const std::string joined = replace_all(replace_all(text, "\r", ""), "\\\n", " ");
  ShellVariables variables;
  std::vector<std::string> saved_directories;
  for (const RegexMatch& match : token.find_all(joined)) {
    const auto words = parse_simple_command(match[0], variables);
    if (words.empty()) continue;
    if (words[0] == "(" || words[0] == "pushd") saved_directories.push_back(directory);
    if ((words[0] == ")" || words[0] == "popd") && !saved_directories.empty()) {
      directory = saved_directories.back();
      saved_directories.pop_back();
    } else if ((words[0] == "cd" || words[0] == "pushd") && words.size() > 1) {
      if (!words[1].contains('$')) directory = resolve_package_path(directory, words[1]).value_or(directory);
    } else if (words[0] == "for" && words.size() > 3) {
      variables[words[1]].assign(words.begin() + 3, words.end());
    } else {
      add_command(words, directory, trace);
    }
  }
  --depth_;
}

ScriptList CommandTracer::resolve_word(const std::string& word, const std::string& directory) const {
  static const auto file_name = Regex::compile_jit(R"([\w./-]+\.\w+)");
  if (const Script* script = index_.find_nearest(directory, word)) return {script};
  ScriptList scripts =
      word.find_first_of("*?[") == std::string::npos ? ScriptList() : index_.match_glob(directory, word);
  // The word may be code, as after `Rscript -e`.
  const auto file_names =
      word.find_first_of("(=") == std::string::npos ? std::vector<RegexMatch>() : file_name.find_all(word);
  for (const RegexMatch& name : file_names) {
    if (const Script* script = index_.find_nearest(directory, name[0])) scripts.push_back(script);
  }
  return scripts;
}

void CommandTracer::add_command(std::span<const std::string> words, const std::string& directory,
                                CommandTrace& trace) {
  static const auto utility = Regex::compile_jit(
      R"(^(?:[()]|\[+|test|echo|printf|rm|cp|mv|ln|ls|cat|[ef]?grep|sed|awk|touch|mkdir|chmod|git|zip|tar|diff|cmp|wc|head|tail|stat|basename|dirname|\w*sum|case|black|isort|flake8|ruff|pylint|mypy|nbstripout)$)");
  static const auto interpreter = Regex::compile_jit(R"(^(?:Rscript|python[\d.]*|node|bash|sh)$)");
  const auto program = get_base_name(words[0]);
  if (utility.match(program)) return;
  trace.commands.push_back(join(words, " "));
  if (program == "make") return add_make_command(words.subspan(1), directory, trace);
  if (words.size() > 2 && (program == "sh" || program == "bash") && words[1] == "-c")
    return add_shell(words[2], directory, trace);
  bool has_interpreter = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string previous = i == 0 ? "" : words[i - 1];
    if (previous.ends_with('>') || previous == "--output" || previous == "-o") continue;
    has_interpreter = has_interpreter || interpreter.match(get_base_name(words[i]));
    const std::string name = previous == "-m" ? replace_all(words[i], ".", "/") + ".py" : words[i];
    for (const Script* script : resolve_word(name, directory)) {
      if (script->runner->program == "make") continue;
      trace.invocations.push_back({script, directory});
      // The remaining words are the script's arguments, unless they are further values of a loop variable.
      const auto remainder = words.subspan(i + 1);
      if (has_interpreter && !script->runner->command_prefix &&
          (remainder.empty() || resolve_word(remainder[0], directory).empty()))
        trace.invocations.back().arguments.assign(remainder.begin(),
                                                  std::ranges::find_if(remainder, is_redirection));
      if (program == "papermill") return;
    }
  }
}

void CommandTracer::add_make_command(std::span<const std::string> arguments, std::string directory,
                                     CommandTrace& trace) {
  std::vector<std::string> goals;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] == "-C" && i + 1 < arguments.size()) {
      directory = resolve_package_path(directory, arguments[++i]).value_or(directory);
    } else if (arguments[i] == "-f") {
      ++i;
    } else if (!arguments[i].starts_with('-') && !arguments[i].contains('=') &&
               !std::ranges::all_of(arguments[i], is_digit)) {
      goals.push_back(arguments[i]);
    }
  }
  for (const char* name : {"Makefile", "makefile"}) {
    if (const Script* makefile = index_.find_exact(directory, name)) add_make(*makefile, goals, trace);
  }
}

void CommandTracer::add_make(const Script& makefile, std::span<const std::string> goals,
                             CommandTrace& trace) {
  if (!visited_goals_.emplace(&makefile, std::vector(goals.begin(), goals.end())).second) return;
  for (const auto& [target, lines] : load_makefile(makefile).list_recipes(goals)) {
    trace.targets.push_back(target);
    for (const auto& line : lines) add_shell(line, get_parent_directory(makefile.path), trace);
  }
}

}  // namespace referee::languages
