#include "audit/inspection/software_checks.hpp"

#include <algorithm>

#include "audit/dependencies/imports.hpp"
#include "audit/dependencies/policy.hpp"
#include "audit/documentation/check_builder.hpp"
#include "audit/documentation/documentation_checks.hpp"
#include "audit/schema/version_difference.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::audit {
namespace {

// Returns the words of the README and of the requirements files, normalized like the names of libraries.
std::set<std::string> collect_stated_names(const PackageFiles& files, const ReadmeText& readme) {
  static const auto word = Regex::compile_jit(R"([A-Za-z](?:[\w.-]*[A-Za-z\d])?)");
  std::string text = readme.text;
  const auto authored_files = files.list_authored_files();
  for (const FileRecord* file : authored_files) {
    if (is_requirements_file(file->path.str())) text += "\n" + to_utf8(files.read_text(*file));
  }
  std::set<std::string> names;
  for (const RegexMatch& match : word.find_all(text)) {
    const std::string name = normalize_python_name(match[0]);
    // conda's `r-dplyr`, `python-dateutil`, and `dplyr_1.1.4` from sessionInfo()
    names.insert({name, name.substr(name.find('-') + 1), name.substr(0, name.find('-'))});
  }
  // Whoever renders a document has these.
  names.insert({"knitr", "rmarkdown"});
  if (names.contains("tidyverse"))
    names.insert({"broom", "dplyr", "forcats", "ggplot2", "haven", "lubridate", "magrittr", "purrr", "readr",
                  "readxl", "rlang", "stringr", "tibble", "tidyr"});
  return names;
}

// Returns the versions of R and Python that `readme` states, with those of `run`. A minimum is not a version.
std::vector<LibraryVersion> list_readme_runtimes(const ReadmeText& readme, const Run& run) {
  static const auto statement = Regex::compile_jit(
      R"((?<![\w-])(R|[Pp]ython) \(?(?:[Vv]ersion:? |v\.? ?)?([2-9]\.\d++(?:\.\d++)?+)(?!\+|\)? (?:or|and) (?:later|newer|higher|above|greater|up)))");
  static const Regex minimum(R"((?i)(?:least|minimum|>=?) ?$)");
  static const Regex version(R"(\d+\.\d+(?:\.\d+)?)");
  constexpr std::size_t kContextBytes = 10;
  // A later document may describe another author's code.
  const auto main_text = std::string_view(readme.text).substr(0, readme.text.find('\n'));
  std::vector<LibraryVersion> runtimes;
  for (const RegexMatch& match : statement.find_all(main_text)) {
    const std::string name = match[1] == "R" ? "R" : "Python";
    const auto used = run.runtimes.find(name == "R" ? "Rscript" : "python3");
    const std::size_t context_start = match.get_start() - std::min(match.get_start(), kContextBytes);
    if (used == run.runtimes.end() || std::ranges::contains(runtimes, name, &LibraryVersion::name) ||
        minimum.match(to_utf8(readme.text.substr(context_start, match.get_start() - context_start))))
      continue;
    if (const auto used_version = version.search(used->second))
      runtimes.push_back(
          {.name = name, .declared = fmt::format("=={}", match[2]), .used = std::string(*used_version)});
  }
  return runtimes;
}

}  // namespace

PackageCheck check_dependencies_complete(const PackageFiles& files, const ReadmeText& readme,
                                         const CodeIndex& code) {
  constexpr CheckBuilder kCheck{"dependencies-complete", "List of libraries"};
  if (code.get_planned_scripts().empty()) return kCheck.make_unchecked("No script was run.");
  const auto stated_names = collect_stated_names(files, readme);
  std::size_t stated_count = 0;
  std::vector<std::string> unstated;
  const ImportNames imports = find_imports(code.get_planned_scripts());
  for (const auto& [language, names] : imports) {
    for (const std::string& name : names) {
      const auto library = Library::from_import(language, name);
      if (!library || (language == "python" && is_local_module(files.inventory, name))) continue;
      if (stated_names.contains(normalize_python_name(name)) ||
          stated_names.contains(normalize_python_name(library->name))) {
        ++stated_count;
      } else {
        unstated.push_back(quote_name(library->name));
      }
    }
  }
  if (unstated.empty())
    return kCheck.make_passed(stated_count == 0
                                  ? "The run's scripts load only standard libraries."
                                  : "The package names every library that the run's scripts load.");
  // A few matches may be ordinary words, such as `here`.
  if (stated_count <= unstated.size())
    return kCheck.make_unchecked(fmt::format("No list of libraries was found. The run's scripts load {}.",
                                             format_truncated_list(unstated)));
  return kCheck.make_flagged(
      fmt::format("The package names {} of the {} libraries that the run's scripts load.", stated_count,
                  stated_count + unstated.size()),
      ActionLevel::suggested,
      fmt::format("Add to the list of libraries those that the code also loads: {}.",
                  format_truncated_list(unstated)),
      unstated);
}

PackageCheck check_versions(const ReadmeText& readme, const Run& run,
                            std::span<const LibraryVersion> libraries) {
  constexpr CheckBuilder kCheck{"versions", "Declared and used versions"};
  if (!run.was_started()) return kCheck.make_unchecked("The code was not run.");
  std::vector<LibraryVersion> compared;
  for (const LibraryVersion& library : libraries) {
    if (library.used && get_pinned_version(library)) compared.push_back(library);
  }
  const auto runtimes = list_readme_runtimes(readme, run);
  for (const LibraryVersion& runtime : runtimes) {
    const auto has_name = [&](const LibraryVersion& library) {
      return to_lower(library.name) == to_lower(runtime.name);
    };
    if (std::ranges::none_of(compared, has_name)) compared.insert(compared.begin(), runtime);
  }
  if (compared.empty())
    return kCheck.make_unchecked(
        libraries.empty()
            ? "The README states no exact version of R or Python, and the libraries "
              "were not installed from the package's list."
            : "No exact version is declared in a lockfile or, for R and Python, in the README.");
  std::vector<std::string> items;
  for (const LibraryVersion& library : compared) {
    if (has_version_difference(library))
      items.push_back(fmt::format("{} {} in place of {}", quote_name(library.name), library.used.value_or(""),
                                  get_pinned_version(library).value_or("")));
  }
  if (items.empty())
    return kCheck.make_passed(
        fmt::format("The run used the declared version of {}.",
                    compared.size() == 1 ? quote_name(compared[0].name)
                                         : fmt::format("all {} libraries and runtimes", compared.size())));
  PackageCheck check = kCheck.make_flagged(
      fmt::format("The run did not use {} of {}.", items.size(),
                  format_count(compared.size(), "declared version")),
      ActionLevel::suggested,
      fmt::format("If a number differs, run the audit again with the declared versions. This run used {}.",
                  format_examples(items)),
      items);
  // The author did not choose the versions of the run.
  if (check.action) check.action->subject = ActionSubject::audit;
  return check;
}

}  // namespace referee::audit
