#include "languages/scripts/script.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "languages/scripts/documents.hpp"

namespace referee::languages {
namespace {

constexpr std::uint64_t kMaxScriptBytes = std::uint64_t{1} << 20;
constexpr std::uint64_t kMaxTotalScriptBytes = std::uint64_t{64} << 20;
constexpr std::size_t kMaxScriptCount = 2000;

// Returns true for JavaScript that a web page loads, as opposed to a program for Node.js.
bool is_browser_script(std::string_view path, std::string_view text) {
  static const auto site_directory = Regex::compile_jit(
      R"((?i)(?:^|/)(?:[^/]*_files|_site|_book|site_libs|libs|deps|docs|assets|static|public|www|vendor)/)");
  static const auto browser_api = Regex::compile_jit(
      R"(\b(?:window|document|navigator)\.[A-Za-z]|\b(?:jQuery|HTMLWidgets|define\.amd|d3\.select)\b|\$\(["'])");
  static const auto node_api = Regex::compile_jit(
      R"re(^#!|\bprocess\.(?:argv|stdout)|(?:require\(|from)\s*["'](?:node:\w+|fs|path|child_process)["'/])re");
  return to_lower(path).ends_with(".min.js") ||
         ((site_directory.match(path) || browser_api.match(text)) && !node_api.match(text));
}

bool is_hidden_or_vendored(const RunPolicy& policy, std::string_view path) {
  return std::ranges::any_of(split(path, '/'), [&](std::string_view part) {
    return (part.starts_with('.') && part != kRProfile) ||
           std::ranges::contains(policy.vendored_directories, part);
  });
}

// Returns a pattern that matches the comments and strings of a script of `runner`. Group 1 marks a
// triple-quoted string, and one of groups 2 to 4 holds the value of any other string. In a shell, a bare path
// counts as a string.
const Regex& get_token_pattern(const Runner& runner) {
  static const std::string quoted =
      R"re(|("""|\x27{3})(?:[^"']++|.)*?\1|"((?:[^"\\\n]++|\\.)*+)"|'((?:[^'\\\n]++|\\.)*+)')re";
  static const Regex default_token(R"((?s)(?<![$\w])#[^\n]*)" + quoted);
  static const Regex javascript_token(R"((?s)//[^\n]*|/\*.*?\*/)" + quoted + R"(|`([^`]*+)`)");
  static const Regex shell_token(R"((?s)(?<![$\w])#[^\n]*)" + quoted +
                                 R"(|(?<![^\s=<>])(~?/[^\s;|&)'"]++|[\w./-]+\.[A-Za-z]\w{0,5}\b))");
  if (runner.is_launcher) return shell_token;
  return runner.language == "javascript" ? javascript_token : default_token;
}

}  // namespace

Script::Script(std::string file, std::string_view text, const Runner& script_runner)
    : path(std::move(file)), runner(&script_runner) {
  static const auto word = Regex::compile_jit(R"([\w-]++)");
  // Only Rscript rejects a byte-order mark, so only a plain R script retains it, for the repair to find.
  if (text.starts_with(kByteOrderMark) && runner->program != "Rscript")
    text.remove_prefix(kByteOrderMark.size());
  const std::string source = to_utf8(extract_code(path, text, runner->language.value_or("")));
  std::size_t offset = 0;
  for (const RegexMatch& token : get_token_pattern(*runner).find_all(source)) {
    const auto preceding_code = std::string_view(source).substr(offset, token.get_start() - offset);
    code += preceding_code;
    skeleton += preceding_code;
    offset = token.get_end();
    const int group = token.has_group(2) ? 2 : token.has_group(3) ? 3 : token.has_group(4) ? 4 : 0;
    if (group > 0 || token.has_group(1)) code += token[0];
    skeleton += group > 0 ? "\1" : token.has_group(1) ? token[0] : "";
    if (group > 0) strings.push_back({std::string(token[0]), replace_all(token[group], "\\\\", "\\")});
  }
  code += source.substr(offset);
  skeleton += source.substr(offset);
  for (const RegexMatch& match : word.find_all(code)) words.insert(to_lower(match[0]));
  for (const auto& literal : strings)
    words.insert(to_lower(literal.value.substr(literal.value.find_last_of("/\\") + 1)));
}

bool Script::has_reference_to(const Script& other) const {
  const std::string name = to_lower(get_base_name(other.path));
  const std::string stem = name.substr(0, name.rfind('.'));
  if (&other == this || words.contains(name)) return &other != this;
  // Python and Node name a module without its extension, and a shell may hide a name in a longer string.
  const bool may_import = runner->language == other.runner->language && runner->language != "r" &&
                          (code.contains("import") || code.contains("require("));
  return words.contains(stem) &&
         (to_lower(code).contains(name) ||
          (may_import && (code.contains("import " + stem) || code.contains(stem + " import") ||
                          code.contains("/" + stem))));
}

const Runner* select_runner(const RunPolicy& policy, std::string_view path, std::string_view text) {
  static const Regex interpreter(R"(^#!\S*(?:/env +|/)\K\w+(?=\s))");
  const Runner* by_extension = policy.find_runner_for_script(path);
  const Runner* by_content = nullptr;
  if (by_extension != nullptr && by_extension->is_launcher)
    by_content = policy.find_runner_by_name(interpreter.search(text).value_or(""));
  if (get_lowercase_extension(path) == ".qmd" && has_only_python_chunks(text))
    by_content = policy.find_runner_by_name("notebook");
  return by_content != nullptr ? by_content : by_extension;
}

std::vector<Script> read_scripts(const RunPolicy& policy, const Tree& source) {
  std::vector<Script> scripts;
  std::uint64_t total_bytes = 0;
  for (const auto& file : source.get_inventory().files) {
    const Runner* runner = policy.find_runner_for_script(file.path.str());
    if (runner == nullptr || file.bytes > kMaxScriptBytes * (runner->command_prefix ? 32 : 1)) continue;
    if (is_hidden_or_vendored(policy, file.path.str())) continue;
    const std::string text = source.read_file(file);
    if (runner->language == "javascript" && is_browser_script(file.path.str(), text)) continue;
    total_bytes += runner->command_prefix ? std::min(file.bytes, kMaxScriptBytes) : file.bytes;
    if (scripts.size() == kMaxScriptCount || total_bytes > kMaxTotalScriptBytes) break;
    scripts.emplace_back(file.path.str(), text, *select_runner(policy, file.path.str(), text));
  }
  return scripts;
}

}  // namespace referee::languages
