#include "audit/inspection/code_index.hpp"

#include <algorithm>

#include "audit/planning/planned_scripts.hpp"
#include "audit/schema/run_figures.hpp"
#include "core/base/text.hpp"
#include "languages/scripts/documents.hpp"

namespace referee::audit {

CodeIndex::CodeIndex(const languages::RunPolicy& policy, std::span<const languages::Script> scripts,
                     const std::optional<Command>& plan)
    : policy_(policy), scripts_(scripts) {
  if (plan) planned_scripts_ = find_planned_scripts(scripts, *plan);
  for (const languages::Script* script : planned_scripts_) {
    planned_paths_.insert(script->path);
    if (!script->runner->is_launcher && get_base_name(script->path) != languages::kRProfile)
      planned_programs_.push_back(script->path);
  }
  languages::ScriptAnalyzer analyzer(policy.planning);
  for (const languages::Script& script : scripts) {
    const auto& access = file_access_[&script] = analyzer.get_facts(script).files;
    if (!script.runner->is_launcher) add_script(script, access);
  }
}

void CodeIndex::add_script(const languages::Script& script, const languages::FileAccess& access) {
  constexpr std::size_t kMaxPathBytes = 300;
  for (const auto& name : access.written) writers_by_name_[name].insert(script.path);
  if (languages::is_literate_document(script.path))
    writers_by_name_[languages::get_stem(script.path) + ".knit.md"].insert(script.path);
  static const auto plot_call = Regex::compile_jit(R"((?i)plot|fig|\bplt\.|ggsave|\b(?:pdf|png|hist)\()");
  if (plot_call.match(script.skeleton)) plotting_scripts_.insert(script.path);
  // A document that embeds an image does not make it.
  if (script.words.contains("include_graphics")) return;
  for (const languages::StringLiteral& literal : script.strings) {
    if (literal.value.size() > kMaxPathBytes) continue;
    const std::string name = to_lower(literal.value.substr(literal.value.find_last_of("/\\") + 1));
    if (!name.empty() && !access.read.contains(name)) scripts_by_name_[name].insert(script.path);
  }
}

std::vector<std::string> CodeIndex::find_writers(std::string_view path) const {
  const std::string name = to_lower(get_base_name(path));
  std::vector<std::string> unplanned_writers;
  for (const auto& [index, key] : {std::pair(&writers_by_name_, name), std::pair(&scripts_by_name_, name),
                                   std::pair(&scripts_by_name_, languages::get_stem(path))}) {
    const auto entry = index->find(key);
    if (entry == index->end()) continue;
    std::vector<std::string> writers(entry->second.begin(), entry->second.end());
    // A table and its plot often share a stem.
    if (key != name && is_image_file(path))
      std::erase_if(writers, [&](const std::string& script) { return !plotting_scripts_.contains(script); });
    if (unplanned_writers.empty()) unplanned_writers = writers;
    std::erase_if(writers, [&](const std::string& script) { return !is_planned(script); });
    if (!writers.empty()) return writers;
  }
  return unplanned_writers;
}

std::vector<std::string> CodeIndex::attribute_output(std::string_view output) const {
  if (is_planned(output)) return {std::string(output)};
  if (planned_programs_.size() == 1) return planned_programs_;
  if (output == "stdout" || output == "stderr") return {};
  const auto writers = find_writers(output);
  return !writers.empty() && is_planned(writers.front()) ? writers : std::vector<std::string>();
}

}  // namespace referee::audit
