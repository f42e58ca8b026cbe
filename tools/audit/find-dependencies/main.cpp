#include <ranges>

#include <algorithm>

#include "audit/dependencies/imports.hpp"
#include "audit/planning/planned_scripts.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "manifests.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "find-dependencies",
    .summary =
        "List the libraries that the approved plan's scripts need, and the versions that the package "
        "declares.",
    .example = "referee find-dependencies --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

constexpr std::size_t kMaxLibraries = 500;

class DependencyFinder {
 public:
  DependencyFinder(provenance::Stage& stage, const languages::RunPolicy& policy, const Tree& source,
                   std::vector<const languages::Script*> scripts)
      : stage_(stage),
        policy_(policy),
        source_(source),
        scripts_(std::move(scripts)),
        imports_(find_imports(scripts_)) {}

  Dependencies find_dependencies(const Command& plan) {
    for (const auto& step : plan.list_steps()) {
      const languages::Runner* runner = policy_.find_runner_by_name(step.front());
      if (runner != nullptr && (runner->language || runner->program == "R"))
        imports_[runner->language.value_or("r")];
    }
    std::erase_if(imports_,
                  [](const auto& entry) { return !get_library_policy().at(entry.first).conda_runtime; });
    for (const auto& file : source_.get_inventory().files) {
      if (is_manifest(file.path.str())) add_manifest(file.path.str());
    }
    for (const auto& [language, names] : imports_) {
      libraries_.emplace(language, get_library_policy().at(language).runtime);
      for (const auto& name : names) add_import(language, name);
      add_implied_libraries(language);
    }
    // A repository may have another project of the same name.
    for (const auto& local : result_.local_libraries) libraries_.erase(local.library);
    if (libraries_.size() > kMaxLibraries)
      throw make_input_error("dependencies.too_many",
                             fmt::format("the scripts and manifests name {} libraries; the limit is {}",
                                         libraries_.size(), kMaxLibraries),
                             "build an environment yourself, and name it with --env");
    result_.libraries.assign_range(libraries_);
    return result_;
  }

 private:
  // Returns the library that `contents` describes, if the scripts load it.
  [[nodiscard]] std::optional<LocalLibrary> find_local_library(const ManifestContents& contents,
                                                               const std::string& directory) const {
    if (!contents.project || !imports_.contains(contents.project->language)) return std::nullopt;
    const auto& names = imports_.at(contents.project->language);
    if (contents.project->language == "r")
      return names.contains(contents.project->name)
                 ? std::optional(LocalLibrary{*contents.project, directory})
                 : std::nullopt;
    for (const auto& name : names) {
      for (const std::string& root :
           {languages::resolve_package_path(directory, "src").value_or(""), directory}) {
        if (source_.get_inventory().find(
                languages::resolve_package_path(root, name + "/__init__.py").value_or("")) != nullptr)
          return LocalLibrary{*contents.project, directory, root};
      }
    }
    return std::nullopt;
  }

  // Returns true if `directory` contains a planned script, or is a conventional location for manifests.
  [[nodiscard]] bool is_in_scope(const std::string& directory) const {
    static const Regex conventional(R"(^(?:\.?binder|envs?|environment|config|setup)?$)");
    return conventional.search(directory) ||
           std::ranges::any_of(scripts_, [&](const languages::Script* script) {
             return script->path.starts_with(directory + "/");
           });
  }

  void add_manifest(const std::string& path) {
    const std::string directory = languages::get_parent_directory(path);
    const auto parts = split(directory, '/');
    if (std::ranges::find_first_of(parts, policy_.vendored_directories) != parts.end()) return;
    ManifestContents contents;
    try {
      contents = read_manifest(source_, path);
    } catch (const Error& error) {
      if (error.owner != ErrorOwner::submitter) throw;
      if (is_in_scope(directory))
        stage_.log_event("Ignored " + path, error.summary, provenance::EventStatus::warning);
      return;
    }
    const auto local = find_local_library(contents, directory);
    if (!local && !is_in_scope(directory)) return;
    if (local && !std::ranges::contains(result_.local_libraries, directory, &LocalLibrary::directory))
      result_.local_libraries.push_back(*local);
    if (local && local->module_root) {
      for (const auto* name : {"pip", "setuptools", "wheel"}) libraries_.emplace("python", name);
      for (const auto& requirement : contents.build_requirements) libraries_.insert(requirement.library);
    }
    for (auto& declaration : contents.declarations) {
      if (!imports_.contains(declaration.library.language)) continue;
      if (declaration.is_required) libraries_.insert(declaration.library);
      if (declaration.version || declaration.is_required)
        result_.declarations.push_back(std::move(declaration));
    }
  }

  void add_import(const std::string& language, const std::string& name) {
    const auto library = Library::from_import(language, name);
    if (!library || (language == "python" && is_local_module(source_.get_inventory(), name))) return;
    // A declared distribution such as python-NAME or pyNAME supplies the module, unless NAME is declared too.
    for (const std::string& candidate :
         {library->name, "py" + library->name, "python-" + library->name, library->name + "-python"}) {
      const Library declared{language, candidate};
      if (language == "python" &&
          std::ranges::contains(result_.declarations, declared, &Declaration::library)) {
        libraries_.insert(declared);
        return;
      }
    }
    libraries_.insert(*library);
  }

  void add_implied_libraries(const std::string& language) {
    for (const auto& [pattern, names] : get_library_policy().at(language).implied_by) {
      const Regex code(pattern);
      const auto has_code = [&](const languages::Script* script) {
        return script->runner->language == language && code.search(script->code);
      };
      if (std::ranges::none_of(scripts_, has_code)) continue;
      for (const auto& name : names) libraries_.emplace(language, name);
    }
  }

  provenance::Stage& stage_;
  const languages::RunPolicy& policy_;
  const Tree& source_;
  std::vector<const languages::Script*> scripts_;
  ImportNames imports_;
  std::set<Library> libraries_;
  Dependencies result_;
};

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  Dependencies dependencies;
  if (const auto plan = stage.load<Approval>().approved) {
    const languages::RunPolicy policy = languages::RunPolicy::load_default();
    const Tree source = stage.open_tree("source");
    const std::vector<languages::Script> scripts = languages::read_scripts(policy, source);
    dependencies = DependencyFinder(stage, policy, source, find_planned_scripts(scripts, *plan))
                       .find_dependencies(*plan);
    const auto names =
        dependencies.libraries | std::views::transform(&Library::name) | std::ranges::to<std::vector>();
    stage.log_event("The scripts need", names.empty() ? "no R or Python" : format_truncated_list(names, 60));
  }
  stage.save(dependencies);
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
