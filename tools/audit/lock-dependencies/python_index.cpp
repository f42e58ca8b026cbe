// pip resolves wheels, for which it runs no code of theirs. A project that has only source archives is locked
// without its dependencies, since learning them means running its build; a run that lacks one then asks for
// it.
#include <algorithm>
#include <ranges>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "resolution.hpp"

namespace referee::audit {
namespace {

// Writes metadata that tells pip which libraries conda supplies.
void describe_conda_libraries(const Resolution& resolution, std::span<const Library> replaced,
                              const Path& directory) {
  static const Regex release(R"(^\d+(?:\.\d+)*)");
  std::map<std::string, std::string> distributions;
  for (const auto& [distribution, conda_name] : get_library_policy().at("python").conda_names)
    distributions[conda_name] = distribution;
  for (const LockedPackage& package : resolution.conda.packages) {
    const auto renamed = distributions.find(package.name);
    const Library library{
        "python", renamed == distributions.end() ? normalize_python_name(package.name) : renamed->second};
    if (!resolution.conda.dependencies.at(package.name).contains("python") ||
        std::ranges::contains(replaced, library))
      continue;
    const auto version = release.search(package.version).value_or("0");
    const Path metadata =
        directory / fmt::format("{}-{}.dist-info", replace_all(library.name, "-", "_"), version);
    create_directories(metadata);
    publish_file(metadata / "METADATA",
                 fmt::format("Metadata-Version: 2.1\nName: {}\nVersion: {}\n", library.name, version));
  }
}

class PythonResolver {
 public:
  PythonResolver(Resolution& resolution, Path installed)
      : resolution_(resolution), installed_(std::move(installed)) {}

  // Adds the requirements to those accepted so far, if pip can meet them all with wheels.
  bool try_wheels(std::span<const std::string> requirements) {
    std::vector<std::string> arguments{"install", "--dry-run",     "--quiet", "--report",
                                       "-",       "--only-binary", ":all:",   "--"};
    arguments.append_range(accepted_);
    arguments.append_range(requirements);
    const system::ProgramResult result = resolution_.repositories.run_pip(arguments, installed_);
    if (result.exit_code != 0) return false;
    report_ = parse_json(result.stdout_text, "pip's report");
    accepted_.append_range(requirements);
    return true;
  }

  // Takes the latest release if `version` is absent. An index lists releases in no fixed order.
  bool try_source_archive(const Library& library, const std::optional<std::string>& version) {
    static const Regex archive(R"(-(\d+(?:\.\d+)*)(?:\.post\d+)?(?=\.(?:tar\.gz|zip)$))");
    const auto files = resolution_.repositories.list_python_files(library.name);
    const IndexFile* best = nullptr;
    std::vector<double> best_numbers;
    for (const IndexFile& file : files) {
      const RegexMatch match = archive.match(file.name);
      if (!match || (version && match[0].substr(1) != *version)) continue;
      std::vector<double> numbers;
      for (const auto part : split(match[1], '.'))
        numbers.push_back(std::strtod(std::string(part).c_str(), nullptr));
      if (numbers >= best_numbers) {
        best = &file;
        best_numbers = std::move(numbers);
      }
    }
    if (best == nullptr) return false;
    source_archives_.push_back(
        lock_file(library.name, std::string(archive.match(best->name)[0].substr(1)), *best));
    return true;
  }

  void lock_packages() {
    for (const Json& item : report_["install"].get_items()) {
      const std::string name = normalize_python_name(item["metadata"]["name"].get_string());
      const std::string file_name =
          replace_all(get_base_name(item["download_info"]["url"].get_string()), "%2B", "+");
      const auto files = resolution_.repositories.list_python_files(name);
      // A wheel's own metadata may name a URL. Only what the operator's index lists is locked.
      if (const auto file = std::ranges::find(files, file_name, &IndexFile::name); file != files.end())
        resolution_.packages.push_back(lock_file(name, item["metadata"]["version"].get_string(), *file));
    }
    resolution_.packages.append_range(source_archives_);
  }

 private:
  LockedPackage lock_file(const std::string& name, const std::string& version, const IndexFile& file) {
    return {PackageSource::python, name, version, RelativePath(file.name),
            resolution_.repositories.download_python_file(file)};
  }

  Resolution& resolution_;
  Path installed_;
  std::vector<std::string> accepted_;
  Json report_;
  std::vector<LockedPackage> source_archives_;
};

}  // namespace

void resolve_python_libraries(Resolution& resolution, std::span<const Library> libraries,
                              const Path& temporary_directory) {
  const auto get_requirement = [&](const Library& library) {
    const Declaration* declaration = resolution.find_declaration(library);
    return library.name + (declaration != nullptr ? declaration->version.value_or("") : "");
  };
  // The installer, and the commonest build back end.
  resolution.add_conda_libraries(
      std::to_array<Library>({{"python", "pip"}, {"python", "setuptools"}, {"python", "wheel"}}));
  // pip takes an index that it cannot reach for one that lacks the project.
  resolution.repositories.list_python_files(libraries.front().name);
  describe_conda_libraries(resolution, libraries, temporary_directory);

  PythonResolver resolver(resolution, temporary_directory);
  const bool has_all_wheels = resolver.try_wheels(libraries | std::views::transform(get_requirement) |
                                                  std::ranges::to<std::vector>());
  const auto unresolved_libraries = has_all_wheels ? std::span<const Library>() : libraries;
  for (const Library& library : unresolved_libraries) {
    const std::string requirement = get_requirement(library);
    if (resolver.try_wheels({&requirement, 1}) || resolution.is_in_conda(library)) continue;
    const auto pinned = resolution.find_exact_version(library);
    if (!(pinned && resolver.try_source_archive(library, pinned)) &&
        !(requirement != library.name && resolver.try_wheels({&library.name, 1})) &&
        !resolver.try_source_archive(library, std::nullopt))
      resolution.add_unavailable(
          library, "neither the conda channel nor the Python index has a version that can be installed");
  }
  resolver.lock_packages();
}

}  // namespace referee::audit
