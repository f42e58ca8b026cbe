#include <algorithm>
#include <set>

#include "audit/dependencies/mount.hpp"
#include "audit/installer/layers.hpp"
#include "audit/schema/library_version.hpp"
#include "core/base/text.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "build-environment",
    .summary =
        "Download the files of a packet's lock and install them in the sandbox, unless the cache has that "
        "environment.",
    .example = "referee build-environment --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

LibraryVersion find_version(const Library& library, const Dependencies& dependencies,
                            const EnvironmentLock& lock,
                            const std::map<std::string, std::string>& build_failures) {
  LibraryVersion version{.language = library.language, .name = library.name};
  if (const Declaration* declaration = select_declaration(dependencies.declarations, library);
      declaration != nullptr && declaration->version) {
    version.declared = declaration->version;
    version.declared_in = declaration->file;
  }
  const std::string conda_name = library.get_conda_name();
  for (const LockedPackage& package : lock.packages) {
    if (package.source == PackageSource::conda) {
      if (package.name == conda_name)
        version.used = library.language == "r" ? replace_all(package.version, "_", "-") : package.version;
    } else if (package.name == library.name &&
               (package.source == PackageSource::cran) == (library.language == "r")) {
      const auto failure = build_failures.find(package.file.str());
      if (failure == build_failures.end()) {
        version.used = package.version;
        break;
      }
      version.reason = failure->second;
    }
  }
  const auto unavailable = std::ranges::find(lock.unavailable, library, &UnavailableLibrary::library);
  // The channel may have a program of that name.
  if (unavailable != lock.unavailable.end()) version.used.reset();
  if (!version.reason)
    version.reason =
        unavailable == lock.unavailable.end() ? "the conda channel does not have it" : unavailable->reason;
  if (version.used) version.reason.reset();
  return version;
}

// Lists each library that was requested, and each other one that is declared with a version and installed.
std::vector<LibraryVersion> list_versions(const Dependencies& dependencies, const EnvironmentLock& lock,
                                          const std::map<std::string, std::string>& build_failures) {
  std::set libraries(std::from_range, lock.requested);
  for (const auto& declaration : dependencies.declarations) libraries.insert(declaration.library);
  std::vector<LibraryVersion> versions;
  for (const Library& library : libraries) {
    LibraryVersion version = find_version(library, dependencies, lock, build_failures);
    if (version.used || std::ranges::contains(lock.requested, library))
      versions.push_back(std::move(version));
  }
  return versions;
}

void report_versions(provenance::Stage& stage, std::span<const LibraryVersion> versions) {
  std::vector<std::string> differing;
  for (const auto& [language, name, declared, declared_in, used, reason] : versions) {
    if (reason) stage.log_event("Could not install " + name, *reason, provenance::EventStatus::warning);
    if (const auto pinned = Declaration{.version = declared}.get_exact_version();
        pinned && used && pinned != used)
      differing.push_back(fmt::format("{} {} for {}", name, *used, *pinned));
  }
  if (!differing.empty())
    stage.log_event("Used other versions than those pinned", format_truncated_list(differing, 12),
                    provenance::EventStatus::warning);
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const auto lock = stage.load<EnvironmentLock>();
  BuiltEnvironment environment;
  if (!lock.packages.empty()) {
    std::vector<LockedPackage> conda_packages;
    std::vector<LockedPackage> other_packages;
    std::ranges::partition_copy(
        lock.packages, std::back_inserter(conda_packages), std::back_inserter(other_packages),
        [](const LockedPackage& package) { return package.source == PackageSource::conda; });
    const LayerCache cache;
    Repositories repositories(cache, conda_packages);
    const Layer base = ensure_base_layer(cache, repositories, conda_packages);
    environment.layers.push_back(base.key);
    std::map<std::string, std::string> build_failures;
    if (!other_packages.empty()) {
      const Layer libraries =
          ensure_library_layer(cache, repositories, base, other_packages, get_python_version(conda_packages));
      environment.layers.push_back(libraries.key);
      build_failures = libraries.record.build_failures;
    }
    environment.libraries = list_versions(stage.load<Dependencies>(), lock, build_failures);
    report_versions(stage, environment.libraries);
    stage.log_event("The environment is ready", base.record.summary);
  }
  stage.save(environment);
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
