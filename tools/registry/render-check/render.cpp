#include "render.hpp"

#include "core/base/unicode.hpp"

namespace referee::registry {

Diagnostic make_missing_anchor_diagnostic(std::string_view kind, std::string_view name,
                                          std::string next_action) {
  return {.code = "render.missing_anchor",
          .stage = "render",
          .owner = "submitter",
          .summary = fmt::format("The {} `{}` has no anchor of its own in the rendered page.", kind,
                                 truncate_utf8(name, 300)),
          .explanation = fmt::format(
              "Readers are sent to each {} by its anchor, so one without it cannot be shown.", kind),
          .next_action = std::move(next_action)};
}

RenderResult bundle_page(const std::string& page, std::size_t anchor_count) {
  const RelativePath entrypoint("index.html");
  const TreeManifest manifest({{entrypoint.str(), page}}, "artifact");
  return {.files = {{std::string(kBundleDirectory) + entrypoint.str(), page},
                    {std::string(kBundleDirectory) + manifest.name, write_json(manifest.document)}},
          .receipt = {.artifact_tree_sha256 = manifest.tree_sha256,
                      .entrypoint = entrypoint,
                      .anchor_count = anchor_count}};
}

}  // namespace referee::registry
