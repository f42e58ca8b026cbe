// A CRAN-style repository offers one version of each package, so there is nothing to solve: the libraries
// that a package requires are followed, and R checks their versions as it installs.
#include <algorithm>

#include "audit/dependencies/control_file.hpp"
#include "core/regex/regex.hpp"
#include "resolution.hpp"

namespace referee::audit {
namespace {

class CranResolver {
 public:
  CranResolver(Resolution& resolution, std::string index)
      : resolution_(resolution), index_(std::move(index)) {
    for (auto& record : parse_control_file(index_)) {
      // An entry with a Path is for another release of R.
      if (!record.contains("Path")) records_.emplace(get_field(record, "Package"), std::move(record));
    }
  }

  // Asks conda for each level of dependencies in one solve, since its binaries need no building.
  void add_dependencies_to_conda(std::vector<Library> libraries) {
    std::set<Library> visited(std::from_range, libraries);
    while (!libraries.empty()) {
      std::vector<Library> next;
      for (const Library& library : libraries) {
        for (const Library& dependency : list_dependencies(library)) {
          if (visited.insert(dependency).second) next.push_back(dependency);
        }
      }
      resolution_.add_conda_libraries(next);
      std::erase_if(next, [&](const Library& library) { return resolution_.is_in_conda(library); });
      libraries = std::move(next);
    }
  }

  // Locks the library after its dependencies.
  void lock_library(const Library& library) {
    if (!locked_.insert(library).second) return;
    for (const Library& dependency : list_dependencies(library)) {
      if (!resolution_.is_in_conda(dependency)) lock_library(dependency);
    }
    const auto record = records_.find(library.name);
    const std::string current(record == records_.end() ? "" : get_field(record->second, "Version"));
    const auto pinned = resolution_.find_exact_version(library);
    const bool has_pinned = pinned && pinned != current &&
                            lock_file(library, *pinned, fmt::format("src/contrib/Archive/{}", library.name));
    const bool has_current = (pinned == current || !resolution_.is_in_conda(library)) &&
                             lock_file(library, current, "src/contrib");
    if (!has_pinned && !has_current)
      resolution_.add_unavailable(library, "neither the conda channel nor the CRAN repository has it");
  }

 private:
  [[nodiscard]] std::vector<Library> list_dependencies(const Library& library) const {
    std::vector<Library> dependencies;
    const auto record = records_.find(library.name);
    if (record == records_.end()) return dependencies;
    for (const auto& requirement : list_r_requirements(record->second)) {
      if (!requirement.library.is_runtime()) dependencies.push_back(requirement.library);
    }
    return dependencies;
  }

  bool lock_file(const Library& library, const std::string& version, const std::string& directory) {
    static const Regex valid_version(R"(^\d+(?:[.-]\d+)*$)");
    if (!valid_version.search(version)) return false;
    const std::string file = fmt::format("{}/{}_{}.tar.gz", directory, library.name, version);
    const auto digest = resolution_.repositories.download_cran_file(file);
    if (digest)
      resolution_.packages.push_back(
          {PackageSource::cran, library.name, version, RelativePath(file), *digest});
    return digest.has_value();
  }

  Resolution& resolution_;
  std::string index_;
  std::map<std::string_view, ControlRecord> records_;
  std::set<Library> locked_;
};

}  // namespace

void resolve_cran_libraries(Resolution& resolution, std::span<const Library> libraries) {
  auto index = resolution.repositories.read_cran_file("src/contrib/PACKAGES");
  if (!index)
    throw make_retryable_error("download.failed", "the CRAN repository has no src/contrib/PACKAGES",
                               "check REFEREE_CRAN_URL");
  CranResolver resolver(resolution, std::move(*index));
  resolver.add_dependencies_to_conda({libraries.begin(), libraries.end()});
  for (const Library& library : libraries) resolver.lock_library(library);
}

}  // namespace referee::audit
