#include "languages/scripts/script_graph.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "languages/scripts/call_sites.hpp"

namespace referee::languages {
namespace {

void append_invoked_scripts(const CommandTrace& trace, ScriptList& scripts) {
  for (const Invocation& invocation : trace.invocations) scripts.push_back(invocation.script);
}

// Returns the file of the Python module whose path without an extension is `module`, or null.
const Script* find_module(const ScriptIndex& index, const Script& importer, const std::string& module) {
  const std::string directory = get_parent_directory(importer.path);
  const std::array names{module + ".py", module + "/__init__.py"};
  for (const auto& ancestor : list_ancestors(directory)) {
    for (const auto& name : names) {
      if (const Script* script = index.find_exact(ancestor, name)) return script;
    }
  }
  for (const auto& name : names) {
    const Script* script = index.find_nearest(directory, name);
    if (script != nullptr && script->path.ends_with("/" + name) &&
        (importer.skeleton.contains("sys.path") || script->path.ends_with("src/" + name)))
      return script;
  }
  return nullptr;
}

// Returns the scripts in the language of `script` that `listed`, a directory or a glob, selects.
ScriptList find_listed_scripts(const ScriptIndex& index, const Script& script, const std::string& listed) {
  if (listed.empty()) return {};
  for (const auto& ancestor : list_ancestors(get_parent_directory(script.path))) {
    ScriptList scripts = index.match_glob(ancestor, listed.contains('*') ? listed : listed + "/*");
    std::erase_if(scripts, [&](const Script* other) {
      return other->runner->language != script.runner->language ||
             (other->runner->command_prefix && !listed.contains('*'));
    });
    if (!scripts.empty()) return scripts;
  }
  return {};
}

}  // namespace

void ScriptGraph::add_imports(const Script& script, std::string_view code, ScriptList& dependencies) const {
  static const auto statement = Regex::compile_jit(
      R"((?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]+(\([^)]*\)|[\w., \t*]+))");
  static const auto imported_name = Regex::compile_jit(R"((?:^|[,(])\s*\K[\w.]+)");
  std::set<std::string> modules;
  for (const RegexMatch& match : statement.find_all(code)) {
    std::string prefix = match[1].empty() ? "" : "./";
    for (std::size_t i = 1; i < match[1].size(); ++i) prefix += "../";
    std::vector<std::string> names{std::string(match[2])};
    for (const RegexMatch& name : imported_name.find_all(match[3]))
      names.push_back(fmt::format("{}{}{}", match[2], match[2].empty() ? "" : ".", name[0]));
    for (const auto& name : names) {
      for (const auto& module : list_ancestors(replace_all(name, ".", "/"))) {
        if (!module.empty()) modules.insert(prefix + module);
      }
    }
  }
  for (const auto& module : modules) dependencies.push_back(find_module(index_, script, module));
}

void ScriptGraph::add_executed_files(const Script& script, std::string_view code, ScriptList& dependencies) {
  static const auto r_executor = Regex::compile_jit(
      R"(\b(?:source\w*|tar_source|render|quarto_render|knit|knit2\w+|knit_child|read_chunk|purl|Sweave|system2?|shell|rscript|py_run_file|eval\(parse)\s*\(|[,=]\s*(?:\w+::)?(?:source|render|knit)\s*[,)]|%>%\s*(?:\w+::)?(?:walk|map|lapply)\(source\))");
  static const auto python_executor = Regex::compile_jit(
      R"(\b(?:subprocess|runpy|papermill|nbconvert|nbclient)\b|\b(?:system|popen|exec|execfile|import_module|spec_from_file_location|run_line_magic|knit_child)\()");
  static const auto non_executing =
      Regex::compile_jit(R"(^(?:file\.(?:exists|copy|edit|info)|exists|word_count|copy\w*)$)");
  static const auto listing =
      Regex::compile_jit(R"(^(?:list\.files|dir|dir_ls|Sys\.glob|glob|listdir|sourceDirectory|tar_source)$)");
  static const auto command_line =
      Regex::compile_jit(R"(^(?:\S*/)?(?:Rscript|R|python[\d.]*|bash|sh|make|jupyter|quarto|node) )");
  static const auto computed_name = Regex::compile_jit(R"((?:^|\}|%s)\K\.(?:[Rr]|Rmd|py|ipynb)$)");
  const bool is_javascript = script.runner->language == "javascript";
  if (!is_javascript && !(script.runner->language == "r" ? r_executor : python_executor).match(code)) return;
  std::set<std::string> suffixes{""};
  if (is_javascript) suffixes.insert(".js");
  if (code.contains("import_module")) suffixes.insert(".py");
  for (const auto& literal : script.strings)
    suffixes.emplace(computed_name.search(literal.value).value_or(""));
  const std::string directory = get_parent_directory(script.path);
  const CallSites sites = parse_call_sites(script);
  for (const CallOperand& operand : sites.operands) {
    const CallSite call = operand.call_index ? sites.calls[*operand.call_index] : CallSite();
    if (operand.literal == nullptr || call.is_message || non_executing.match(call.name)) continue;
    const std::string& value = operand.literal->value;
    if (command_line.match(value))
      append_invoked_scripts(tracer_.trace_shell(value, directory), dependencies);
    if (listing.match(call.name) ||
        (call.parent_index && listing.match(sites.calls[*call.parent_index].name)))
      dependencies.append_range(find_listed_scripts(index_, script, value));
    for (const auto& suffix : suffixes) {
      // A label such as "written by code/fit.R" ends with a path too.
      const Script* named = index_.find_nearest(directory, value + suffix);
      const bool is_label = named != nullptr && value.contains(' ') && !named->path.contains(' ') &&
                            value.find(' ') < value.find('/') && !call.name.contains("source");
      if (!is_label) dependencies.push_back(named);
    }
  }
}

const ScriptList& ScriptGraph::list_dependencies(const Script& script) {
  static const auto magic = Regex::compile_jit(R"((?m)^[ \t]*(?:%run[ \t]|!(?=python|Rscript|bash))\K.*)");
  static const auto package_loader = Regex::compile_jit(R"(\b(?:load_all\(|tar_source\(\)))");
  const auto [entry, is_new] = dependencies_.try_emplace(&script);
  ScriptList& dependencies = entry->second;
  if (!is_new) return dependencies;
  const std::string directory = get_parent_directory(script.path);
  if (script.runner->program == "make") {
    append_invoked_scripts(tracer_.trace_make(script, {}), dependencies);
  } else if (script.runner->is_launcher) {
    append_invoked_scripts(tracer_.trace_shell(script.code, directory), dependencies);
  } else {
    const std::string code = remove_docstrings(script);
    add_executed_files(script, code, dependencies);
    if (package_loader.match(code)) dependencies.append_range(find_listed_scripts(index_, script, "R"));
    if (script.runner->language == "python") add_imports(script, code, dependencies);
    if (script.runner->program == "notebook") {
      for (const RegexMatch& line : magic.find_all(script.code))
        append_invoked_scripts(tracer_.trace_shell(line[0], directory), dependencies);
    }
  }
  std::erase(dependencies, nullptr);
  return dependencies;
}

ScriptList ScriptGraph::find_reachable(const ScriptList& roots) {
  ScriptList reachable;
  std::set<const Script*> visited;
  const auto append_unvisited = [&](const ScriptList& scripts) {
    for (const Script* script : scripts) {
      if (visited.insert(script).second) reachable.push_back(script);
    }
  };
  append_unvisited(roots);
  for (std::size_t next = 0; next < reachable.size();)
    append_unvisited(list_dependencies(*reachable[next++]));
  return reachable;
}

}  // namespace referee::languages
