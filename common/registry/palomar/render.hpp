// The inputs and the artifact of Palomar's render workflow.
#pragma once

#include "core/tree/files.hpp"
#include "registry/entry/report_fields.hpp"
#include "review/inputs.hpp"

namespace referee::registry {

struct PalomarRenderManifest {
  static constexpr std::string_view kFile = "challenge-render.json";

  int schema_version = 0;
  std::string status;
  std::string format;
  RelativePath entrypoint;
  Instant rendered_at;
  CommitId verso_commit;
  CommitId landrun_commit;
  CommitId renderer_commit;
  std::string workflow_url;
  Digest artifact_tree_sha256;
  Json source;  // the workflow's inputs, and `repository_url`
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("status", status),
                 JsonField("format", format), JsonField("entrypoint", entrypoint),
                 JsonField("rendered_at", rendered_at), JsonField("verso_commit", verso_commit),
                 JsonField("landrun_commit", landrun_commit), JsonField("renderer_commit", renderer_commit),
                 JsonField("workflow_url", workflow_url),
                 JsonField("artifact_tree_sha256", artifact_tree_sha256), JsonField("source", source))
};

struct PalomarRender {
  FileMap files;
  review::RenderReceipt receipt;  // without `source_commit` and `mechanical_report_sha256`
  std::string workflow_url;
};

// What the artifact of a failed run reports.
struct RendererErrors {
  std::vector<std::string> messages;
  std::vector<std::string> unanchored_declarations;
};

// Throws `render.invalid` with `reason` unless `condition` is true.
void require_valid_render(bool condition, std::string_view reason);

Json make_render_inputs(const ReportDocument& report);
// Checks a render against `report`. `files` are the workflow's artifact, or the directory result/ in it.
PalomarRender validate_palomar_render(const ReportDocument& report, FileMap files);
RendererErrors read_renderer_errors(const FileMap& artifact);

}  // namespace referee::registry
