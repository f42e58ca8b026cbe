#include "installed_environment.hpp"

#include <algorithm>

#include "audit/dependencies/control_file.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit {
namespace {

bool names_library(std::string_view metadata, const Library& library) {
  static const auto python_requirement = Regex::compile_jit(R"((?m)^Requires-Dist: *\K[\w.-]+)");
  static const Regex r_name(R"([A-Za-z][\w.]*)");
  if (library.language == "python") {
    return std::ranges::any_of(python_requirement.find_all(metadata), [&](const RegexMatch& match) {
      return normalize_python_name(match[0]) == library.name;
    });
  }
  const ControlRecord record = parse_control_file(metadata).front();
  return std::ranges::any_of(
      std::array{"Depends", "Imports", "Suggests", "Enhances"}, [&](const char* field) {
        return std::ranges::any_of(r_name.find_all(get_field(record, field)),
                                   [&](const RegexMatch& match) { return match[0] == library.name; });
      });
}

bool has_extension_module(const Path& directory) {
  bool is_found = false;
  Directory(directory).walk(
      [&](const DirectoryEntry& entry) {
        is_found = is_found || entry.path.ends_with(".so");
        return entry.path != "R";
      },
      PermissionPolicy::grant_access);
  return is_found;
}

}  // namespace

InstalledEnvironment::InstalledEnvironment(provenance::Stage& stage, const Tree& source,
                                           system::SandboxJob& job)
    : dependencies_(stage.load<Dependencies>()),
      lock_(stage.load<EnvironmentLock>()),
      built_(stage.load<BuiltEnvironment>()) {
  for (const SafeName& key : built_.layers) {
    auto layer = LayerCache().open_layer(key);
    if (!layer)
      throw make_setup_error("dependencies.not_cached",
                             fmt::format("the cache has no environment layer {}", key),
                             "rerun build-environment");
    mount_layer(layers_.emplace_back(std::move(*layer)), job);
  }
  if (!dependencies_.local_libraries.empty()) build_private_layer(stage, source, job);
  // The hooks' sitecustomize must precede any that a layer has.
  job.environment["PYTHONPATH"].insert(0, "/referee/python:");
}

void InstalledEnvironment::build_private_layer(provenance::Stage& stage, const Tree& source,
                                               system::SandboxJob& job) {
  const Layer layer{
      .directory = private_directory_.emplace(stage.make_temporary_directory()).get_path(),
      .record = {.name = SafeName("package"),
                 .search_paths = list_search_paths("package", get_python_version(lock_.packages))}};
  Directory(layer.directory).create_directories("package/R");
  const TemporaryDirectory copy = stage.make_temporary_directory();
  source.copy_to(Directory(copy.get_path()));
  system::SandboxJob build = make_build_job();
  for (const Layer& shared : layers_) mount_layer(shared, build);
  mount_layer(layer, build);
  build.mounts.back().writable = true;
  build.mounts.push_back({copy.get_path(), "/work", true});
  build.limits = job.limits;
  mount_layer(layer, job);
  for (const auto& [library, directory, module_root] : dependencies_.local_libraries) {
    build.command = {"sh", "/referee/install-library.sh", library.language, "/work/" + directory,
                     "/env/package"};
    if (const system::SandboxResult result = run_build(build, "building " + library.name);
        result.has_succeeded()) {
      stage.log_event("Installed the package's own library " + library.name);
    } else {
      built_.libraries.push_back({.language = library.language,
                                  .name = library.name,
                                  .reason = describe_build_failure(build, result)});
      stage.log_event("Could not install the package's own library " + library.name,
                      describe_build_failure(build, result), provenance::EventStatus::warning);
    }
    // As in an editable install, pure modules load from the source, and find the data beside them.
    if (module_root && !has_extension_module(layer.directory / "package"))
      job.environment["PYTHONPATH"].insert(0, fmt::format("/work/{}:", *module_root));
  }
}

std::optional<std::string> InstalledEnvironment::find_failure_reason(const Library& library) const {
  const auto version = std::ranges::find_if(built_.libraries, [&](const LibraryVersion& candidate) {
    return Library{candidate.language, candidate.name} == library;
  });
  return version == built_.libraries.end() ? std::nullopt : version->reason;
}

bool InstalledEnvironment::was_requested(const Library& library) const {
  return std::ranges::contains(lock_.requested, library) ||
         std::ranges::contains(dependencies_.local_libraries, library, &LocalLibrary::library);
}

bool InstalledEnvironment::is_in_metadata(const Library& library) const {
  constexpr std::uint64_t kMaxMetadataBytes = std::uint64_t{4} << 20;
  static const auto metadata = Regex::compile_jit(
      R"(^(?:(?:lib/R/library|R)/[^/]+/DESCRIPTION|lib/python[^/]*/site-packages/[^/]+\.dist-info/METADATA)$)");
  static const auto parent = Regex::compile_jit(
      R"(^(?:lib(?:/R(?:/library(?:/[^/]+)?)?|/python[^/]*(?:/site-packages(?:/[^/]+\.dist-info)?)?)?|R(?:/[^/]+)?)$)");
  bool is_found = select_declaration(dependencies_.declarations, library) != nullptr;
  for (const Layer& layer : layers_) {
    const Directory root(layer.directory / layer.record.name.str());
    root.walk([&](const DirectoryEntry& entry) {
      if (!is_found && entry.kind == EntryKind::file && entry.bytes <= kMaxMetadataBytes &&
          metadata.search(entry.path) && entry.path.ends_with("DESCRIPTION") == (library.language == "r"))
        is_found = names_library(
            read_all(root.open_file(RelativePath(entry.path)), entry.path, kMaxMetadataBytes), library);
      return !is_found && parent.search(entry.path);
    });
  }
  return is_found;
}

}  // namespace referee::audit
