#include <algorithm>

#include "core/base/text.hpp"
#include "provenance/packet/stage.hpp"
#include "resolution.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "lock-dependencies",
    .summary =
        "Choose an exact file for each library that the scripts need, from the operator's repositories. It "
        "uses the network, and runs no code of the package or of those libraries.",
    .example = "referee lock-dependencies --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

// If the repository is unreachable, its libraries are marked unavailable and the resolution continues.
void resolve_from_repository(provenance::Stage& stage, Resolution& resolution, const std::string& language,
                             std::span<const Library> requested) {
  std::vector<Library> libraries;
  std::ranges::copy_if(requested, std::back_inserter(libraries), [&](const Library& library) {
    return library.language == language && resolution.needs_repository(library);
  });
  if (libraries.empty()) return;
  const std::string_view repository = language == "r" ? "CRAN repository" : "Python index";
  log_message(fmt::format("lock-dependencies: asking the {} for {}", repository,
                          format_count(libraries.size(), "package")));
  try {
    if (language == "r") {
      resolve_cran_libraries(resolution, libraries);
    } else {
      resolve_python_libraries(resolution, libraries, stage.make_temporary_directory().get_path());
    }
  } catch (const Error& error) {
    if (error.code != "download.failed") throw;
    stage.log_event(fmt::format("The {} failed", repository), error.summary,
                    provenance::EventStatus::warning);
    for (const Library& library : libraries)
      resolution.add_unavailable(library, fmt::format("the conda channel lacks it, and the {} failed: {}",
                                                      repository, error.summary));
  }
}

EnvironmentLock resolve_libraries(provenance::Stage& stage, const Dependencies& dependencies,
                                  const std::vector<Library>& requested) {
  const LayerCache cache;
  Resolution resolution(cache, dependencies);
  std::vector<Library> libraries = requested;
  // Scripts count on the packages that come with R, and other libraries load them lazily.
  if (std::ranges::contains(requested, "r", &Library::language)) libraries.emplace_back("r", "recommended");
  log_message("lock-dependencies: resolving with the conda channel");
  resolution.add_conda_libraries(libraries);
  for (const std::string language : {"r", "python"})
    resolve_from_repository(stage, resolution, language, requested);

  EnvironmentLock lock{
      .requested = requested, .packages = resolution.conda.packages, .unavailable = resolution.unavailable};
  lock.packages.append_range(resolution.packages);
  stage.log_event("Locked " + format_count(lock.packages.size(), "package"),
                  fmt::format("{} from the conda channel", resolution.conda.packages.size()));
  return lock;
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const auto dependencies = stage.load<Dependencies>();
  std::set requested(std::from_range, dependencies.libraries);
  for (std::size_t round = 1; stage.contains(LibraryRequest::get_path(round)); ++round)
    requested.insert_range(stage.load<LibraryRequest>(LibraryRequest::get_path(round)).libraries);
  for (const Library& library : requested) {
    if (Library::from_distribution(library.language, library.name) != library)
      throw make_input_error("dependencies.bad_name",
                             fmt::format("`{}` is not the name of a library", library.name),
                             "rerun find-dependencies");
  }
  stage.save(requested.empty()
                 ? EnvironmentLock()
                 : resolve_libraries(stage, dependencies, {requested.begin(), requested.end()}));
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
