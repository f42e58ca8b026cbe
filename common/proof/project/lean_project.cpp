#include "proof/project/lean_project.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::proof {
namespace {

struct ComparatorFile {
  std::string challenge_module;
  std::string solution_module;
  std::vector<std::string> theorem_names;
  std::optional<std::vector<std::string>> definition_names;
  std::vector<std::string> permitted_axioms;
  Json external_kernels;
  REFEREE_RECORD(JsonField("challenge_module", challenge_module),
                 JsonField("solution_module", solution_module), JsonField("theorem_names", theorem_names),
                 JsonField("definition_names", definition_names),
                 JsonField("permitted_axioms", permitted_axioms),
                 JsonField("external_kernels", external_kernels))
};

Error make_configuration_error(const RelativePath& file, std::string_view reason, std::string next_action) {
  return make_input_error("proof.bad_configuration", fmt::format("{}: {}", file, reason),
                          std::move(next_action));
}

ComparatorFile parse_configuration(std::string_view text, const RelativePath& path) {
  const std::string next_action = "write it as docs/proofs.md describes";
  auto keys = get_keys(to_json(ComparatorFile()).get_members());
  keys.insert(keys.end(), {"enable_nanoda", "$schema"});
  try {
    const Json document = parse_json(text, path.str());
    for (const auto& key : get_keys(document.get_members())) {
      if (!std::ranges::contains(keys, key))
        throw make_configuration_error(path, fmt::format("`{}` is not a known setting", key),
                                       format_suggestion(key, keys));
    }
    for (const auto* key : {"challenge_module", "solution_module", "theorem_names", "permitted_axioms"}) {
      if (document[key].is_null())
        throw make_configuration_error(path, fmt::format("`{}` is missing", key), next_action);
    }
    return from_json<ComparatorFile>(document, path.str());
  } catch (const Error& error) {
    if (error.code == "proof.bad_configuration") throw;
    throw make_input_error("proof.bad_configuration", error.summary, next_action);
  }
}

void read_configuration(const LeanProject& project, const RelativePath& path, ProofReport& report) {
  const FileRecord* file = project.source.get_inventory().find(path.str());
  if (file == nullptr)
    throw make_configuration_error(path, "it is not a regular file of the source", "add it");
  const ComparatorFile configuration = parse_configuration(project.source.read_document(path.str()), path);
  report.comparator = {
      .path = path,
      .sha256 = file->sha256,
      .challenge_module = configuration.challenge_module,
      .solution_module = configuration.solution_module,
      .theorem_names = configuration.theorem_names,
      .definition_names = configuration.definition_names.value_or(std::vector<std::string>{}),
      .permitted_axioms = configuration.permitted_axioms};
  if (configuration.theorem_names.empty())
    throw make_configuration_error(path, "`theorem_names` is empty", "name the theorems that are claimed");
  if (split_lean_name(configuration.challenge_module) == split_lean_name(configuration.solution_module))
    throw make_configuration_error(
        path,
        fmt::format("`challenge_module` and `solution_module` are the same module, `{}`",
                    configuration.solution_module),
        "state the theorems in one module and prove them in another");
  std::set<std::vector<std::string>> target_names;
  for (const auto& name : report.comparator.list_targets()) {
    if (!target_names.insert(split_lean_name(name)).second)
      throw make_configuration_error(path, fmt::format("`{}` is listed twice", name), "list it once");
  }
  for (const auto& axiom : configuration.permitted_axioms) {
    if (std::ranges::contains(kStandardAxioms, axiom)) continue;
    report.diagnostics.push_back(
        {.code = "proof.axiom",
         .summary = fmt::format("`{}` cannot be permitted: only propext, Quot.sound and Classical.choice can",
                                axiom),
         .next_action = "remove it from `permitted_axioms`",
         .declaration = axiom,
         .file = path.str()});
  }
  if (!configuration.external_kernels.get_members().empty()) {
    report.warnings.push_back(
        {.code = "proof.one_kernel",
         .summary = "the `external_kernels` were not run: " +
                    format_truncated_list(get_keys(configuration.external_kernels.get_members())),
         .next_action = "run them with Comparator if you need a second kernel",
         .file = path.str()});
  }
}

// A Lakefile may set a source directory, so the module's path may be a suffix of the file's.
const FileRecord& find_module_file(const LeanProject& project, const RelativePath& configuration,
                                   const std::string& module, bool is_solution) {
  const std::string name = to_module_path(module) + ".lean";
  if (!RelativePath::parse(name) || module.contains("/"))
    throw make_configuration_error(configuration, fmt::format("`{}` is not a module's name", module),
                                   "write it as an `import` would");
  if (const FileRecord* file = project.find_file(name)) return *file;
  std::vector<std::string> candidates;
  for (const auto& file : project.source.get_inventory().files) {
    if (file.path.str().starts_with(project.directory) && file.path.str().ends_with("/" + name))
      candidates.push_back(file.path.str());
  }
  // An ambiguous Solution is resolved later, from the path that Lake reports.
  if (candidates.size() == 1 || (is_solution && !candidates.empty()))
    return *project.source.get_inventory().find(candidates.front());
  throw make_configuration_error(
      configuration,
      candidates.empty()
          ? fmt::format("the module `{}` has no file {}{}", module, project.directory, name)
          : fmt::format("the module `{}` could be {}", module, format_truncated_list(candidates)),
      "correct the module's name, or give the project's directory with --project-path");
}

}  // namespace

const FileRecord* LeanProject::find_file(std::string_view name) const {
  return source.get_inventory().find(directory + std::string(name));
}

const FileRecord* LeanProject::find_file_or_root_file(std::string_view name) const {
  const FileRecord* file = find_file(name);
  return file != nullptr ? file : source.get_inventory().find(name);
}

std::string to_module_path(std::string_view module) { return join(split_lean_name(module), "/"); }

void read_layout(const LeanProject& project, const RelativePath& configuration, ProofReport& report) {
  read_configuration(project, configuration, report);
  const FileRecord& challenge =
      find_module_file(project, configuration, report.comparator.challenge_module, false);
  const FileRecord& solution =
      find_module_file(project, configuration, report.comparator.solution_module, true);
  const std::string text = project.source.read_document(challenge.path.str());
  report.challenge = {
      .path = challenge.path,
      .sha256 = challenge.sha256,
      .line_count = static_cast<std::size_t>(std::ranges::count(text, '\n')) + (text.ends_with('\n') ? 0 : 1),
      .byte_count = text.size()};
  report.solution = {solution.path, solution.sha256};
  // If both exist, Lake uses lakefile.lean.
  for (const auto* name : {"lakefile.toml", "lakefile.lean"}) {
    if (const FileRecord* file = project.find_file(name)) report.lakefile = {file->path, file->sha256};
  }
  if (const FileRecord* file = project.find_file_or_root_file("lean-toolchain"))
    report.lean_toolchain = truncate_utf8(trim(project.source.read_prefix(*file, 1000)), 200);
}

}  // namespace referee::proof
