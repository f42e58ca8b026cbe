#include "resolution.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::audit {

Resolution::Resolution(const LayerCache& cache, Dependencies dependencies)
    : repositories(cache, conda.packages), dependencies_(std::move(dependencies)) {}

const Declaration* Resolution::find_declaration(const Library& library) const {
  return select_declaration(dependencies_.declarations, library);
}

std::optional<std::string> Resolution::find_exact_version(const Library& library) const {
  const Declaration* declaration = find_declaration(library);
  return declaration != nullptr ? declaration->get_exact_version() : std::nullopt;
}

void Resolution::add_conda_libraries(std::span<const Library> libraries) {
  const auto get_constraint = [&](const Library& library) {
    const Declaration* declaration = find_declaration(library);
    return replace_all(declaration != nullptr ? declaration->version.value_or("") : "", "-", "_");
  };
  CondaSpecs specs = conda.specs;
  for (const Library& library : libraries) {
    const std::string name = library.get_conda_name();
    if (specs.contains(name)) specs[name].is_pin_only = false;
    if (!tried_names_.insert(name).second) continue;
    specs[name] = {.version = get_constraint(library)};
    if (library.is_runtime())
      specs[name].min_version = get_library_policy().at(library.language).min_runtime_version.value_or("0");
  }
  // Only a solution shows which of a lockfile's other entries are needed.
  while (specs != conda.specs) {
    conda = solve_conda(repositories, specs);
    specs = conda.specs;
    for (const auto& declaration : dependencies_.declarations) {
      const std::string name = declaration.library.get_conda_name();
      if (declaration.version && is_in_conda(declaration.library) && tried_names_.insert(name).second)
        specs[name] = {.version = get_constraint(declaration.library), .is_pin_only = true};
    }
    unpin_below_unmet_pins(specs);
  }
}

// conda's R packages do not say which versions they need, and R refuses to load a new library on an old
// dependency.
void Resolution::unpin_below_unmet_pins(CondaSpecs& specs) const {
  std::vector<std::string> pending;
  for (const auto& declaration : dependencies_.declarations) {
    const Library& library = declaration.library;
    const std::string name = library.get_conda_name();
    if (library.language == "r" && !library.is_runtime() && declaration.version && conda.contains(name) &&
        (!specs.contains(name) || specs.at(name).version.empty()))
      pending.push_back(name);
  }
  std::set<std::string> visited{"r-base"};
  while (!pending.empty()) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    for (const std::string& dependency : conda.dependencies.at(name)) {
      if (!dependency.starts_with("r-") || !conda.contains(dependency) || !visited.insert(dependency).second)
        continue;
      drop_version(specs, dependency);
      pending.push_back(dependency);
    }
  }
}

bool Resolution::is_in_conda(const Library& library) const {
  const auto package = conda.dependencies.find(library.get_conda_name());
  if (package == conda.dependencies.end()) return false;
  // A metapackage depends on Python only through the package that it stands for.
  const auto uses_python = [&](const std::string& name) {
    return conda.contains(name) && conda.dependencies.at(name).contains("python");
  };
  return library.language != "python" || library.is_runtime() || uses_python(package->first) ||
         std::ranges::any_of(package->second, uses_python);
}

bool Resolution::needs_repository(const Library& library) const {
  const Declaration* declaration = find_declaration(library);
  const std::string name = library.get_conda_name();
  if (library.is_runtime() ||
      (declaration != nullptr && declaration->is_conda_only && library.language == "python"))
    return false;
  if (!is_in_conda(library)) return true;
  const bool is_pin_unmet =
      find_exact_version(library) && (!conda.specs.contains(name) || conda.specs.at(name).version.empty());
  return is_pin_unmet && std::ranges::none_of(conda.dependencies, [&](const auto& package) {
           return package.second.contains(name);
         });
}

void Resolution::add_unavailable(const Library& library, std::string reason) {
  if (!is_in_conda(library)) unavailable.push_back({library, std::move(reason)});
}

}  // namespace referee::audit
