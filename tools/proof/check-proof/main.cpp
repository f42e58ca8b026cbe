#include <algorithm>

#include "audit/schema/request.hpp"
#include "builds.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "proof/kernel/kernel_policy.hpp"
#include "proof/project/metadata.hpp"
#include "proof/project/request.hpp"

namespace referee::proof {
namespace {

const Usage kUsage{
    .name = "check-proof",
    .summary =
        "Build a Challenge and its Solution separately, and check the Solution against the Challenge with "
        "the kernel.",
    .example = "referee tool check-proof --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

// Checks the metadata, licence and Lakefile. A missing file is an error for a submission and otherwise a
// warning.
void check_registry_requirements(const LeanProject& project, bool is_submission, ProofReport& report) {
  ProofDiagnostics& diagnostics = is_submission ? report.diagnostics : report.warnings;
  if (const FileRecord* file = project.find_file_or_root_file("formalization.yaml")) {
    check_licence(project.source, check_metadata(project, *file, report), report);
  } else {
    diagnostics.push_back({.code = "metadata.missing",
                           .summary = "there is no formalization.yaml, which a registry needs",
                           .next_action = "write one as docs/proofs.md shows"});
  }
  if (!report.lakefile)
    diagnostics.push_back({.code = "proof.no_lakefile",
                           .summary = "there is no lakefile.toml or lakefile.lean, which a registry needs",
                           .next_action = "add one with a `lean_lib` for the Solution"});
}

void record_toolchain(const LeanToolchain& lean, ProofReport& report) {
  report.lean_version = lean.get_version();
  if (!report.lean_toolchain) return;
  const std::string& pinned_toolchain = *report.lean_toolchain;
  report.toolchain_honoured = std::ranges::contains(std::array{lean.get_version(), "v" + lean.get_version()},
                                                    pinned_toolchain.substr(pinned_toolchain.find(':') + 1));
  if (report.toolchain_honoured) return;
  report.warnings.push_back({.code = "proof.other_toolchain",
                             .summary = fmt::format("Lean {} ran, though the source asks for {}",
                                                    lean.get_version(), pinned_toolchain),
                             .next_action = "to check with that one, install it with elan"});
}

void enforce_minimum_version(const LeanToolchain& lean, ProofReport& report) {
  const KernelPolicy policy = KernelPolicy::load();
  policy.require_accepted(lean.get_version());
  report.minimum_lean_version = policy.minimum_version;
  report.default_minimum_lean_version = policy.default_minimum_version;
  if (meets_lean_minimum(lean.get_version(), policy.default_minimum_version)) return;
  report.scope += fmt::format(
      " The operator lowered the minimum Lean version from {} to {}, so this kernel may accept a proof of a "
      "false statement.",
      policy.default_minimum_version, policy.minimum_version);
}

void warn_about_unnamed_targets(ProofReport& report) {
  for (const auto& name : report.comparator.list_targets()) {
    if (std::ranges::contains(report.challenge.declarations, name, &DeclarationLocation::name)) continue;
    report.warnings.push_back(
        {.code = "render.missing_anchor",
         .summary =
             fmt::format("`{}` has no name of its own in the Challenge, so a review will reject it", name),
         .next_action = "declare it there by that name",
         .declaration = name});
  }
}

std::string format_diagnostic(const ProofDiagnostic& diagnostic, std::string_view severity) {
  std::string location = diagnostic.file ? *diagnostic.file + ":" : "";
  if (diagnostic.line) location += fmt::format("{}:", *diagnostic.line);
  std::string text =
      fmt::format("{}{}{}: {} [{}]\n", escape_control_characters(location), location.empty() ? "" : " ",
                  severity, escape_control_characters(diagnostic.summary), diagnostic.code);
  if (diagnostic.evidence) {
    for (const auto line : split(*diagnostic.evidence, '\n'))
      text += fmt::format("  | {}\n", escape_control_characters(line));
  }
  return text + fmt::format("  next: {}\n", escape_control_characters(diagnostic.next_action));
}

std::string format_report(const ProofReport& report, const Path& packet) {
  std::string text;
  for (const auto& warning : report.warnings) text += format_diagnostic(warning, "warning");
  for (const auto& diagnostic : report.diagnostics) text += format_diagnostic(diagnostic, "error");
  text +=
      report.is_passing()
          ? fmt::format("Status: pass. Lean {} accepts {}. Axioms: {}.\n", report.lean_version,
                        escape_control_characters(format_truncated_list(report.comparator.list_targets())),
                        report.axioms.empty() ? "none" : join(report.axioms, ", "))
          : fmt::format("Status: fail, with {}.\n", format_count(report.diagnostics.size(), "error"));
  return text + fmt::format("{}\nReport: {}\n", report.scope, (packet / ProofReport::kFile).native());
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const auto request = stage.load<audit::AuditRequest>();
  const auto proof_request = stage.load<ProofRequest>();
  const bool is_submission = request.intake.has_value();
  const Tree source = stage.open_tree("source");
  const LeanProject project{source, request.project_path ? request.project_path->str() + "/" : ""};

  ProofReport report;
  read_layout(project, proof_request.comparator_config, report);
  check_registry_requirements(project, is_submission, report);
  LeanToolchain lean(report.lean_toolchain, request.run_limits);
  enforce_minimum_version(lean, report);
  record_toolchain(lean, report);
  build_and_judge(project, {.libraries = proof_request.libraries, .requires_https = is_submission}, lean,
                  stage, report);
  report.status = report.diagnostics.empty() ? "pass" : "fail";
  if (report.is_passing()) warn_about_unnamed_targets(report);
  report.checked_at = get_packet_time().truncate_to_seconds();
  stage.save(report);
  stage.commit();

  const std::string text = format_report(report, stage.get_path());
  // `submit` prints only the submission's id on stdout, so the report goes to stderr.
  if (is_submission) {
    for (const auto line : split(trim(text), '\n')) log_message(line);
  }
  if ((request.json || args.has_option("--json")) && !(is_submission && report.is_passing())) {
    print(write_json(merge_objects(
        to_json(report),
        Json::make_object({{"packet", absolute(stage.get_path()).lexically_normal().native()}}))));
  } else if (!is_submission) {
    print(text);
  }
  return report.is_passing() ? ExitCode::ok : ExitCode::negative;
}

}  // namespace
}  // namespace referee::proof

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::proof::kUsage, referee::proof::run);
}
