#include "audit/canary/run_inputs.hpp"

#include <set>

#include "audit/peerproof/manifest.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit {
namespace {

// Whether the file has settings, a document's style or references, a font or an image, and so no results.
bool is_settings_file(std::string_view path) {
  static const Regex pattern(
      R"((?i)^(?:package\.json|renv\.lock|description|_quarto\.ya?ml|pyproject\.toml|matplotlibrc)$|)"
      R"(\.(?:rproj|mplstyle|bib|bst|csl|cls|sty|s?css|lua|[ot]tf|woff2?|png|jpe?g|gif|ico|pyc)$)");
  const std::string_view name = get_base_name(path);
  return pattern.search(name) || name == peerproof::kEvidenceManifestFile ||
         (name.starts_with('.') && to_lower(name) != ".rdata");
}

}  // namespace

std::vector<std::string> list_run_inputs(const Run& run, const Inventory& source,
                                         const languages::RunPolicy& policy) {
  std::set<std::string_view> skipped_paths(run.read_back_files.begin(), run.read_back_files.end());
  std::vector<std::string> paths;
  for (const auto& [name, digest] : run.read_files) {
    const FileRecord* file = source.find(name);
    if (file != nullptr && file->sha256 == digest && policy.find_runner_for_script(name) == nullptr &&
        !is_settings_file(name) && skipped_paths.insert(name).second)
      paths.push_back(name);
  }
  return paths;
}

}  // namespace referee::audit
