#include <ranges>

#include "core/base/text.hpp"
#include "registry/github/workflows.hpp"
#include "registry/palomar/render.hpp"
#include "render.hpp"

namespace referee::registry {
namespace {

// Returns the failure if the submitter must correct it, and throws otherwise.
RenderFailure diagnose_failed_run(const FinishedRun& run) {
  constexpr int kMaxDiagnostics = 50;
  const RendererErrors errors = read_renderer_errors(run.artifact);
  RenderFailure failure{.run = RunReference{.id = run.id, .url = run.url}};
  for (const auto& name : errors.unanchored_declarations | std::views::take(kMaxDiagnostics)) {
    failure.diagnostics.push_back(make_missing_anchor_diagnostic(
        "declaration", name,
        "Give it an explicit name in the Challenge, use that name in the comparator "
        "configuration, and submit the new commit."));
  }
  if (!failure.diagnostics.empty()) return failure;
  if (errors.messages.empty())
    throw make_retryable_error("render.unavailable",
                               fmt::format("the renderer failed with no error message: {}", run.url),
                               "run the command again later");
  throw make_setup_error("render.failed", fmt::format("the renderer failed, and would again: {}", run.url),
                         "correct the renderer")
      .with_evidence(format_truncated_list(errors.messages));
}

}  // namespace

RenderResult validate_hosted_render(const ReportDocument& report, FileMap files) {
  PalomarRender render = validate_palomar_render(report, std::move(files));
  return {.files = std::move(render.files), .receipt = render.receipt};
}

RenderResult render_by_workflow(const Profile& profile, const ReportDocument& report) {
  FinishedRun run = Workflows(profile).run_renderer(report->source->repository, report->source->commit,
                                                    make_render_inputs(report));
  if (!run.succeeded) return {.failure = diagnose_failed_run(run)};
  PalomarRender render = validate_palomar_render(report, std::move(run.artifact));
  require_valid_render(
      render.receipt.renderer_commit == run.workflow_commit && render.workflow_url == run.url,
      fmt::format("it does not name the run {} and the renderer commit {}", run.url, run.workflow_commit));
  return {.files = std::move(render.files), .receipt = render.receipt};
}

}  // namespace referee::registry
