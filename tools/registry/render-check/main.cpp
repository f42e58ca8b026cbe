#include "core/base/text.hpp"
#include "core/hash/sha256.hpp"
#include "proof/project/proof_report.hpp"
#include "provenance/packet/stage.hpp"
#include "registry/submission/submission.hpp"
#include "render.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "render-check",
    .summary =
        "Render what a reader will see, and prove that each claim or declaration has its anchor, before any "
        "engine runs.",
    .example = "referee render-check --packet .referee/a1b2c3d4e5f6",
    .options = {provenance::kPacketOption,
                {"--render-result", "DIR",
                 "For a proof: a render that the renderer's workflow has already made"},
                {"--no-dispatch", "", "Fail rather than start that workflow"}},
};

constexpr TreeLimits kResultLimits{.max_bytes = std::uint64_t{64} << 20, .max_files = 8000};

// Returns nullopt if the previous render is missing, damaged or of another source.
std::optional<RenderResult> load_cached_render(const provenance::Stage& stage, const ReportDocument& report) {
  try {
    const auto previous_outputs = stage.open_previous_outputs();
    return validate_hosted_render(
        report, previous_outputs->open_tree(review::RenderReceipt::kBundleDirectory).read_all());
  } catch (const Error&) {
    return std::nullopt;
  }
}

RenderResult render_proof(const Args& args, provenance::Stage& stage, const ReportDocument& report) {
  if (report->method == proof::ProofReport::kMethod)
    return render_challenge(report, stage.open_tree("source"));
  const auto request = stage.load<review::ReviewRequest>();
  const auto render_directory =
      args.has_option("--render-result") ? args.find("--render-result") : request.render_result;
  if (render_directory && (args.has_option("--render-result") || std::filesystem::exists(*render_directory)))
    return validate_hosted_render(report, read_files(Directory(*render_directory), kResultLimits));
  if (auto cached = load_cached_render(stage, report)) return *cached;
  if (render_directory || args.has_option("--no-dispatch"))
    throw make_setup_error("render.missing",
                           fmt::format("there is no render of submission {}", request.submission_id),
                           "give one with --render-result");
  return render_by_workflow(load_profile(find_profile(args.get_registry_path(request.registry))), report);
}

[[noreturn]] void throw_render_failure(provenance::Stage& stage, const RenderFailure& failure) {
  const auto submission = stage.load<Submission>("state.json");
  const Diagnostic& first = failure.diagnostics.front();
  if (submission.render_receipt) {
    throw make_setup_error("render.contradicted",
                           "the renderer now rejects a source that it has rendered before: " + first.summary,
                           "find out what changed in the renderer; the submission is not at fault");
  }
  stage.save(failure);
  stage.commit();
  throw make_input_error(first.code, first.summary, first.next_action)
      .with_evidence(
          fmt::format("to tell the submitter: referee run --submission {} --apply", submission.id));
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const auto report = stage.load<ReportDocument>(review::MechanicalReport::kFile);
  RenderResult render = report->is_proof() ? render_proof(args, stage, report)
                                           : render_study(*report, stage.load<audit::Plots>());
  if (render.failure) throw_render_failure(stage, *render.failure);
  render.receipt.source_commit =
      from_json<review::MechanicalReport>(report.get_json(), review::MechanicalReport::kFile).source.commit;
  render.receipt.mechanical_report_sha256 = compute_document_digest(report.get_json());
  stage.write_tree(review::RenderReceipt::kBundleDirectory, render.files);
  stage.save(render.receipt);
  stage.log_event("Checked the render, with " + format_count(render.receipt.anchor_count, "anchor"));
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
