#include "audit/installer/layers.hpp"

#include <algorithm>
#include <set>

#include "audit/dependencies/mount.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"
#include "system/sandbox/policy.hpp"

namespace referee::audit {
namespace {

SafeName make_layer_key(std::string_view parent_key, std::span<const LockedPackage> packages) {
  // A change to how layers are built makes new ones.
  Json contents = Json::make_array({parent_key, to_json(make_build_job().files)});
  std::set<std::string> digests;
  for (const auto& package : packages) digests.insert(package.sha256.str());
  for (const auto& digest : digests) contents.push_back(digest);
  return SafeName(compute_document_digest(contents).str().substr(0, 24));
}

std::string summarize_packages(std::span<const LockedPackage> packages) {
  std::vector<std::string> names;
  for (const auto& package : packages) {
    if (package.source != PackageSource::conda || package.name == "python" || package.name == "r-base")
      names.push_back(fmt::format("{} {}", package.name, package.version));
  }
  return fmt::format("{}: {}", format_count(packages.size(), "package"), format_truncated_list(names, 4));
}

// Of the NUL-terminated NAME=value entries that the activation scripts leave, those that they added.
std::map<std::string, std::string> parse_activation(std::string_view entries) {
  constexpr std::array<std::string_view, 5> kShellVariables{"PWD", "OLDPWD", "SHLVL", "_", "MAKEFLAGS"};
  std::map<std::string, std::string> variables;
  for (const auto entry : split(entries, '\0')) {
    const std::string name(entry.substr(0, entry.find('=')));
    if (name.size() < entry.size() && is_utf8(entry) &&
        !system::get_sandbox_policy().environment.contains(name) &&
        !std::ranges::contains(kShellVariables, name))
      variables[name] = entry.substr(name.size() + 1);
  }
  return variables;
}

}  // namespace

Layer ensure_base_layer(const LayerCache& cache, Repositories& repositories,
                        std::span<const LockedPackage> packages) {
  return cache.ensure_layer(make_layer_key("", packages), [&](const Path& directory) {
    const TemporaryDirectory archives(directory);
    repositories.link_packages(packages, archives.get_path());
    // One mount holds the unpacked packages and the prefix, so that files are linked and not copied.
    const TemporaryDirectory build(directory);
    system::SandboxJob job = make_build_job();
    job.mounts = {{build.get_path(), "/env", true},
                  {archives.get_path(), "/downloads"},
                  {repositories.find_micromamba(), "/installer/micromamba"}};
    job.command = {"bash", "/referee/install-conda.sh"};
    job.input = "@EXPLICIT\n";
    for (const auto& package : packages)
      job.input += fmt::format("file:///downloads/{}\n", get_base_name(package.file.str()));
    log_message(fmt::format("environment: installing {}", summarize_packages(packages)));
    const system::SandboxResult result = run_build(job, "installing conda packages");
    if (!result.has_succeeded() || !is_directory(symlink_status(build.get_path() / "base")))
      throw make_setup_error("dependencies.build_failed",
                             fmt::format("micromamba could not install {}", summarize_packages(packages)),
                             "check that the cache's disk has free space, and run the command again")
          .with_evidence(describe_build_failure(job, result));
    rename(build.get_path() / "base", directory / "base");
    return LayerRecord{.name = SafeName("base"),
                       .summary = summarize_packages(packages),
                       .variables = parse_activation(result.stdout_text),
                       .search_paths = {{"PATH", "/env/base/bin"}}};
  });
}

Layer ensure_library_layer(const LayerCache& cache, Repositories& repositories, const Layer& base,
                           std::span<const LockedPackage> packages, const std::string& python_version) {
  return cache.ensure_layer(make_layer_key(base.key.str(), packages), [&](const Path& directory) {
    const TemporaryDirectory archives(directory);
    repositories.link_packages(packages, archives.get_path());
    Layer layer{.directory = directory,
                .record = {.name = SafeName("libraries"),
                           .summary = summarize_packages(packages),
                           .search_paths = list_search_paths("libraries", python_version)}};
    Directory(directory).create_directories("libraries/R");
    system::SandboxJob job = make_build_job();
    mount_layer(base, job);
    mount_layer(layer, job);
    job.mounts.back().writable = true;
    job.mounts.push_back({archives.get_path(), "/downloads"});
    std::set<std::pair<PackageSource, std::string>> installed;
    for (const auto& [source, name, version, file, sha256] : packages) {
      if (installed.contains({source, name})) continue;
      log_message(fmt::format("environment: installing {} {}", name, version));
      job.command = {"sh", "/referee/install-library.sh", source == PackageSource::cran ? "r" : "python",
                     fmt::format("/downloads/{}", get_base_name(file.str())), "/env/libraries"};
      const system::SandboxResult result = run_build(job, "building " + name);
      if (result.has_succeeded()) {
        installed.emplace(source, name);
      } else if (result.stderr_text.contains("No space left on device")) {
        throw make_setup_error("dependencies.build_failed",
                               fmt::format("the disk filled while {} was built", name),
                               "free disk space, for example with `referee environments prune`");
      } else {
        layer.record.build_failures[file.str()] = describe_build_failure(job, result);
      }
    }
    return layer.record;
  });
}

}  // namespace referee::audit
