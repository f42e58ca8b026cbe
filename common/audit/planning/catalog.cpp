#include "audit/planning/catalog.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "languages/scripts/call_sites.hpp"
#include "languages/scripts/documents.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxFrontMatterBytes = 16'384;
constexpr std::uint64_t kMaxTopFileBytes = 1 << 20;

}  // namespace

ScriptCatalog::ScriptCatalog(const languages::RunPolicy& policy, const Tree& source,
                             std::span<const languages::Script> scripts, std::string project)
    : policy_(policy),
      source_(source),
      scripts_(scripts),
      project_(std::move(project)),
      graph_(scripts),
      analyzer_(policy.planning),
      network_code_(Regex::compile_jit(policy.planning.network_code)),
      scraper_code_(Regex::compile_jit(policy.planning.scraper_code)),
      excluded_code_(Regex::compile_jit(policy.planning.excluded_code)) {
  for (const auto& file : source.get_inventory().files)
    source_file_names_.insert(to_lower(get_base_name(file.path.str())));
  for (const languages::Script& script : scripts) {
    for (const auto& name : get_effects(script).files.written) writers_[name].push_back(&script);
  }
  assign_roles();
}

bool ScriptCatalog::is_in_project(std::string_view path) const {
  return project_.empty() || path.starts_with(project_ + "/");
}

bool ScriptCatalog::is_data_file(std::string_view name) const {
  return std::ranges::contains(policy_.data_extensions, get_lowercase_extension(name));
}

// Follows calls by name from the top level of each reachable script, so that a library's unused model does
// not count.
void ScriptCatalog::add_called_functions(const languages::Script& script, ScriptEffects& effects) {
  std::multimap<std::string_view, const languages::FunctionFacts*> unvisited;
  for (const languages::Script* reached : effects.reachable) {
    for (const auto& [name, function] : get_facts(*reached).functions) unvisited.emplace(name, &function);
  }
  bool has_effect = script.words.contains("__main__");
  const auto visit_functions = [&](std::vector<std::string_view> names) {
    while (!names.empty()) {
      const auto [first, end] = unvisited.equal_range(names.back());
      names.pop_back();
      for (auto entry = first; entry != end; ++entry) {
        const languages::FunctionFacts& function = *entry->second;
        names.append_range(function.references);
        effects.fits_model = effects.fits_model || function.fits_model;
        has_effect = has_effect || function.fits_model || function.reads_file || function.has_output;
      }
      unvisited.erase(first, end);
    }
  };
  visit_functions({""});
  const auto& defined_functions = get_facts(script).functions;
  effects.only_defines_functions = !has_effect && defined_functions.size() > 1;
  for (const auto& [name, function] : defined_functions) visit_functions({name});
}

const ScriptEffects& ScriptCatalog::get_effects(const languages::Script& script) {
  static const auto data_code =
      Regex::compile_jit(R"(\b(?:data|list\.files|glob|read[._]\w+)\(|statsmodels|scipy)");
  const auto [entry, is_new] = effects_.try_emplace(&script);
  ScriptEffects& effects = entry->second;
  if (!is_new) return effects;
  effects.reachable = graph_.find_reachable({&script});
  for (const languages::Script* reached : effects.reachable) {
    const languages::FileAccess& files = get_facts(*reached).files;
    effects.files.read.insert_range(files.read);
    effects.files.written.insert_range(files.written);
    effects.files.optional.insert_range(files.optional);
    effects.files.named.insert_range(files.named);
    effects.uses_data = effects.uses_data || data_code.match(reached->skeleton) ||
                        std::ranges::any_of(reached->strings, [&](const languages::StringLiteral& literal) {
                          return is_data_file(literal.value);
                        });
  }
  add_called_functions(script, effects);
  effects.uses_data = effects.uses_data || effects.fits_model;
  return effects;
}

bool ScriptCatalog::is_collector(const languages::Script& script) {
  static const auto always_collects =
      Regex::compile_jit(R"((?<![a-z])(?:scrap(?:e|er|ing)|crawl(?:er)?|download(?:er)?)(?![a-z]))");
  static const auto may_collect =
      Regex::compile_jit(R"((?<![a-z])(?:collect|fetch|pull|harvest|retrieve)(?![a-z]))");
  static const auto existence_test =
      Regex::compile_jit(R"(\b(?:exists|file_exists|is_?file|tryCatch)\(|\bexcept\b)");
  const ScriptEffects& effects = get_effects(script);
  if (effects.fits_model) return false;
  const auto uses_network = [&](const languages::Script* reached) {
    return network_code_.match(reached->skeleton) || scraper_code_.match(reached->skeleton);
  };
  const std::string stem = languages::get_stem(script.path);
  const std::string code = languages::remove_docstrings(script);
  if (always_collects.match(stem) || scraper_code_.match(code)) return true;
  if (may_collect.match(stem) && std::ranges::any_of(effects.reachable, uses_network)) return true;
  const bool reads_source_data = std::ranges::any_of(effects.files.read, [&](const std::string& name) {
    return is_data_file(name) && is_source_file(name);
  });
  const bool is_fallback = reads_source_data && existence_test.match(code);
  const bool is_shell_driver = script.runner->is_launcher && effects.reachable.size() > 1;
  return network_code_.match(code) && !is_fallback && !is_shell_driver;
}

bool ScriptCatalog::is_test_or_presentation(const languages::Script& script) const {
  static const auto slide_format = Regex::compile_jit(
      R"(xaringan|(?:ioslides|slidy|beamer|powerpoint)_presentation|revealjs|format:\s*(?:beamer|pptx)|html_vignette)");
  if (excluded_code_.match(script.skeleton)) return true;
  if (languages::is_literate_document(script.path)) {
    const std::string start =
        source_.read_prefix(*source_.get_inventory().find(script.path), kMaxFrontMatterBytes);
    return static_cast<bool>(slide_format.match(languages::get_front_matter(start)));
  }
  const std::string stem = languages::get_stem(script.path);
  return stem.starts_with("test_") && (script.skeleton.contains("def test_") ||
                                       std::ranges::any_of(scripts_, [&](const languages::Script& tested) {
                                         return languages::get_stem(tested.path) == stem.substr(5) &&
                                                script.has_reference_to(tested);
                                       }));
}

// Such a script cannot succeed, and may truncate the package's file that the analysis needs.
bool ScriptCatalog::rebuilds_data_from_missing_input(const languages::Script& script) {
  const ScriptEffects& effects = get_effects(script);
  const bool overwrites_data = std::ranges::any_of(effects.files.written, [&](const std::string& name) {
    return is_data_file(name) && is_source_file(name);
  });
  const bool has_missing_input = std::ranges::any_of(effects.files.read, [&](const std::string& name) {
    return is_data_file(name) && !is_source_file(name) && !effects.files.optional.contains(name) &&
           list_writers(name).empty();
  });
  return overwrites_data && (has_missing_input || script.skeleton.contains("commandArgs("));
}

void ScriptCatalog::demote_suppliers(const std::set<std::string>& collector_directories) {
  static const auto checker_name = Regex::compile_jit(R"(^[\d_-]*(?:check|validate|verify|lint)(?![a-z]))");
  std::set<std::string> model_directories;
  const languages::ScriptList candidates = list_scripts({ScriptRole::analysis, ScriptRole::helper});
  for (const languages::Script* script : candidates) {
    if (get_effects(*script).fits_model)
      model_directories.insert(languages::get_parent_directory(script->path));
  }
  // With no recognized model, nothing distinguishes the analysis from its suppliers.
  if (model_directories.empty()) return;
  for (const languages::Script* script : candidates) {
    if (get_effects(*script).fits_model || script->runner->program == "make") continue;
    const std::string directory = languages::get_parent_directory(script->path);
    const bool is_collection_stage = directory != project_ && collector_directories.contains(directory) &&
                                     !model_directories.contains(directory);
    if (is_collection_stage || checker_name.match(languages::get_stem(script->path)) ||
        rebuilds_data_from_missing_input(*script))
      roles_[script] = ScriptRole::supplier;
  }
}

void ScriptCatalog::assign_roles() {
  const auto excluded_paths = Regex::compile_jit(policy_.planning.excluded_paths);
  const auto obsolete_paths = Regex::compile_jit(policy_.planning.obsolete_paths);
  std::set<std::string> collector_directories;
  for (const languages::Script& script : scripts_) {
    if (!is_in_project(script.path) || get_base_name(script.path) == languages::kRProfile) continue;
    const auto path = std::string_view(script.path).substr(project_.size());
    if (excluded_paths.match(path) || is_test_or_presentation(script)) continue;
    const ScriptEffects& effects = get_effects(script);
    if (script.runner->program != "make" && is_collector(script)) {
      collector_directories.insert(languages::get_parent_directory(script.path));
    } else if (obsolete_paths.match(path)) {
      roles_[&script] = ScriptRole::obsolete;
    } else {
      const bool is_active =
          script.runner->is_launcher || (effects.uses_data && !effects.only_defines_functions);
      roles_[&script] = is_active ? ScriptRole::analysis : ScriptRole::helper;
    }
  }
  demote_suppliers(collector_directories);
  // Where no script visibly uses data, any of them may be the analysis.
  const bool has_analysis =
      std::ranges::any_of(list_scripts({ScriptRole::analysis}),
                          [&](const languages::Script* script) { return get_effects(*script).uses_data; });
  if (has_analysis) return;
  for (const languages::Script* script : list_scripts({ScriptRole::helper, ScriptRole::obsolete}))
    roles_[script] = ScriptRole::analysis;
}

ScriptRole ScriptCatalog::get_role(const languages::Script& script) const {
  const auto found = roles_.find(&script);
  return found == roles_.end() ? ScriptRole::excluded : found->second;
}

languages::ScriptList ScriptCatalog::list_scripts(std::initializer_list<ScriptRole> roles) const {
  languages::ScriptList scripts;
  for (const languages::Script& script : scripts_) {
    if (std::ranges::contains(roles, get_role(script))) scripts.push_back(&script);
  }
  return scripts;
}

languages::ScriptList ScriptCatalog::list_writers(std::string_view name) const {
  const auto found = writers_.find(name);
  languages::ScriptList writers = found == writers_.end() ? languages::ScriptList() : found->second;
  std::erase_if(writers, [&](const languages::Script* script) {
    return get_role(*script) == ScriptRole::excluded || script->runner->program == "make";
  });
  return writers;
}

bool ScriptCatalog::has_model(const languages::ScriptList& scripts) {
  return std::ranges::any_of(
      scripts, [&](const languages::Script* script) { return get_effects(*script).fits_model; });
}

languages::ScriptList ScriptCatalog::remove_nested(languages::ScriptList scripts) {
  std::set<const languages::Script*> nested;
  std::multimap<std::string, const languages::Script*> plain_by_stem;
  for (const languages::Script* script : scripts) {
    if (!script->runner->command_prefix) plain_by_stem.emplace(languages::get_stem(script->path), script);
    for (const languages::Script* reached : get_effects(*script).reachable) {
      if (!nested.contains(reached) && !std::ranges::contains(get_effects(*reached).reachable, script))
        nested.insert(reached);
    }
  }
  std::erase_if(scripts, [&](const languages::Script* script) {
    const auto [first, end] = plain_by_stem.equal_range(languages::get_stem(script->path));
    const auto is_repeated = [&](const auto& entry) {
      const languages::Script& plain = *entry.second;
      return !nested.contains(&plain) &&
             (languages::get_parent_directory(plain.path) == languages::get_parent_directory(script->path) ||
              get_effects(plain).files.read == get_effects(*script).files.read);
    };
    return nested.contains(script) ||
           (script->runner->command_prefix && std::any_of(first, end, is_repeated));
  });
  return scripts;
}

std::pair<std::string, std::string> ScriptCatalog::read_shallowest_file(
    std::initializer_list<std::string_view> names) const {
  const FileRecord* best = nullptr;
  for (const auto& file : source_.get_inventory().files) {
    const std::string& path = file.path.str();
    const bool is_higher =
        best == nullptr || std::ranges::count(path, '/') < std::ranges::count(best->path.str(), '/');
    if (is_higher && file.bytes < kMaxTopFileBytes && is_in_project(path) &&
        !path.contains("node_modules/") && std::ranges::contains(names, to_lower(get_base_name(path))))
      best = &file;
  }
  return best == nullptr
             ? std::pair<std::string, std::string>()
             : std::pair(languages::get_parent_directory(best->path.str()), source_.read_file(*best));
}

}  // namespace referee::audit
