#include "packages.hpp"

#include "core/fs/cache.hpp"
#include "proof/project/lake_manifest.hpp"
#include "registry/forge/sources.hpp"

namespace referee::proof {
namespace {

std::optional<Path> find_supplied_library(const PackageSources& sources,
                                          const ProjectDependency& dependency) {
  if (!sources.libraries || !is_trusted_library(dependency.name)) return std::nullopt;
  const Path directory = Path(*sources.libraries) / dependency.name;
  if (!is_directory(directory)) return std::nullopt;
  const auto head = system::GitRepository(directory).resolve_commit("HEAD");
  if (head == dependency.revision && is_directory(directory / ".lake/build/lib/lean"))
    return canonical(directory);
  throw make_setup_error("lean.library_differs",
                         fmt::format("{} is not a built checkout of commit {}, which the project pins",
                                     directory.native(), dependency.revision.value_or(CommitId())),
                         "check that commit out and build it, or name another directory with --libraries");
}

}  // namespace

void fetch_package(const PackageDownload& download, const Directory& build_root) {
  log_message("check-proof: fetching " + download.url);
  const system::GitRepository repository =
      system::GitRepository::create_temporary(prepare_cache_directory(get_cache_directory("git")));
  registry::fetch_remote_commit(repository, {.url = download.url}, download.commit,
                                registry::FetchDepth::shallow);
  build_root.create_directories(download.directory);
  static_cast<void>(
      repository.check_out(download.commit, Directory(build_root.get_path() / download.directory), {}));
}

PackagePlan plan_packages(const LeanProject& project, const PackageSources& sources) {
  PackagePlan plan;
  Json overrides = Json::make_array();
  for (const auto& package : load_lake_packages(project, sources.requires_https)) {
    std::string directory = fmt::format("packages/{}", plan.dependencies.size());
    ProjectDependency& dependency = plan.dependencies.emplace_back(package.dependency);
    if (!dependency.revision) continue;
    const CommitId commit = *dependency.revision;
    if (const auto library = find_supplied_library(sources, dependency)) {
      dependency.trusted = true;
      directory = "/libraries/" + dependency.name;
      plan.libraries.push_back({.source = *library, .target = directory});
    } else {
      plan.downloads.push_back(
          {package.url.starts_with("file://") ? package.url.substr(7) : package.url, commit, directory});
      directory = fmt::format("{}/{}", kBuildRoot, directory);
    }
    overrides.push_back(
        merge_objects(package.lake_settings,
                      Json::make_object({{"type", "path"},
                                         {"dir", fmt::format("{}/{}", directory, package.subdirectory)}})));
  }
  plan.overrides = write_json(Json::make_object({{"schemaVersion", "1.1.0"}, {"packages", overrides}}));
  return plan;
}

}  // namespace referee::proof
