#include "registry/palomar/render.hpp"

#include <set>

#include "core/hash/sha256.hpp"
#include "registry/palomar/report.hpp"

namespace referee::registry {
namespace {

constexpr std::string_view kBundlePrefix = "bundle/";

// report.json in the artifact of a failed run.
struct RendererReport {
  std::vector<std::string> errors;
  std::vector<Diagnostic> diagnostics;
  REFEREE_RECORD(JsonField("errors", errors), JsonField("diagnostics", diagnostics))
};

void check_bundle_limits(const FileMap& bundle) {
  constexpr std::size_t kMaxFiles = 2000;
  constexpr std::size_t kMaxNodes = 4000;
  constexpr std::size_t kMaxFileBytes = std::size_t{8} << 20;
  constexpr std::size_t kMaxTotalBytes = std::size_t{25} << 20;
  std::set<std::string_view> directories;
  std::size_t total_bytes = 0;
  for (const auto& [path, content] : bundle) {
    require_valid_render(content.size() <= kMaxFileBytes, path + " is over 8 MiB");
    total_bytes += content.size();
    for (auto slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1))
      directories.insert(std::string_view(path).substr(0, slash));
  }
  require_valid_render(bundle.size() <= kMaxFiles && bundle.size() + directories.size() <= kMaxNodes &&
                           total_bytes <= kMaxTotalBytes,
                       fmt::format("it has {} files, {} directories and {} bytes; the limits are 2,000 "
                                   "files, 4,000 files and directories, and 25 MiB",
                                   bundle.size(), directories.size(), total_bytes));
}

}  // namespace

void require_valid_render(bool condition, std::string_view reason) {
  if (!condition)
    throw make_setup_error("render.invalid", fmt::format("the render cannot be used: {}", reason),
                           "render this source again");
}

Json make_render_inputs(const ReportDocument& report) {
  return Json::make_object(
      {{"repository", report->source->repository},
       {"commit", report->source->commit},
       {"challenge_sha256", report->challenge.sha256.value_or("")},
       {"project_path", report->source->project_path},
       {"challenge_path", report->challenge.path},
       {"solution_path", report->solution.path},
       {"comparator_config_path", report->comparator->path},
       {"lakefile_path", report->lakefile.path},
       {"lean_toolchain_path", read_lenient<PalomarReport>(report.get_json()).lean_toolchain_path}});
}

PalomarRender validate_palomar_render(const ReportDocument& report, FileMap files) {
  constexpr std::string_view kFile = PalomarRenderManifest::kFile;
  if (!files.contains(kFile)) files = select_files_under(files, "result/");
  require_valid_render(files.contains(kFile), fmt::format("it has no {}", kFile));
  const auto result = parse_record<PalomarRenderManifest>(files.find(kFile)->second, kFile);
  require_valid_render(
      result.schema_version == 2 && result.status == "pass" && result.format == "verso-html",
      fmt::format("{} has version {}, status `{}` and format `{}`, not 2, `pass` and `verso-html`", kFile,
                  result.schema_version, result.status, result.format));
  Json expected_source = make_render_inputs(report);
  const std::string_view url_key = get_json_key(&PalomarSource::repository_url);
  expected_source.set(url_key, report->source.get_json()[url_key]);
  require_valid_render(
      result.source == expected_source,
      fmt::format("`source` in {} is not {}", kFile, write_json(expected_source, JsonLayout::line)));

  const FileMap bundle = select_files_under(files, kBundlePrefix);
  check_bundle_limits(bundle);
  require_valid_render(
      result.entrypoint.str() == "Challenge/index.html" && bundle.contains(result.entrypoint.str()),
      "it has no Challenge/index.html");
  const TreeManifest manifest(bundle, "artifact");
  require_valid_render(bundle.contains(manifest.name) &&
                           parse_json(bundle.at(manifest.name), manifest.name) == manifest.document &&
                           result.artifact_tree_sha256 == manifest.tree_sha256,
                       fmt::format("its files do not match {} and the tree hash {}", manifest.name,
                                   result.artifact_tree_sha256));
  std::erase_if(
      files, [&](const auto& file) { return file.first != kFile && !file.first.starts_with(kBundlePrefix); });
  const auto& comparator = report->comparator;
  return {.files = std::move(files),
          .receipt = {.artifact_tree_sha256 = manifest.tree_sha256,
                      .entrypoint = result.entrypoint,
                      .anchor_count = comparator->theorem_names.size() + comparator->definition_names.size(),
                      .renderer_commit = result.renderer_commit,
                      .verso_commit = result.verso_commit,
                      .challenge_sha256 = Digest::parse(report->challenge.sha256.value_or("")),
                      .declarations_sha256 = compute_document_digest(comparator.select(
                          &ReportedComparator::theorem_names, &ReportedComparator::definition_names))},
          .workflow_url = result.workflow_url};
}

// The renderer reports a missing anchor either in an error message that ends with the declaration's name, or
// in a diagnostic.
RendererErrors read_renderer_errors(const FileMap& artifact) {
  constexpr std::string_view kMarker = "compared declaration: ";
  const auto file = artifact.find("report.json");
  if (file == artifact.end()) return {};
  const auto report = read_lenient<RendererReport>(parse_json(file->second, "the renderer's report"));
  std::vector<std::string> names;
  const auto add_name = [&](const std::string& message) {
    const auto offset = message.rfind(kMarker);
    names.push_back(offset == std::string::npos ? message : message.substr(offset + kMarker.size()));
  };
  for (const auto& message : report.errors) {
    if (message.contains(kMarker)) add_name(message);
  }
  if (names.empty()) {
    for (const auto& diagnostic : report.diagnostics) {
      if (diagnostic.is_submitter_error() && diagnostic.code.contains("anchor")) add_name(diagnostic.summary);
    }
  }
  return {.messages = report.errors, .unanchored_declarations = std::move(names)};
}

}  // namespace referee::registry
