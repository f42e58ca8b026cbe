#include <algorithm>

#include "audit/peerproof/bundle.hpp"
#include "audit/planning/propose.hpp"
#include "audit/planning/repairs.hpp"
#include "core/base/text.hpp"
#include "paper/document/paper.hpp"
#include "plan_request.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "investigate",
    .summary = "Propose how to run the study's code. A proposal permits nothing; approve-plan decides.",
    .example = "referee investigate --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

PaperIdentity load_paper_identity(provenance::Stage& stage, const Claims& claims) {
  if (!claims.paper) return {};
  return {claims.paper->name, claims.paper->sha256,
          stage.contains(paper::Paper::kTextFile) ? stage.read_file(paper::Paper::kTextFile) : ""};
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const auto request = stage.load<AuditRequest>();
  const auto claims = stage.load<Claims>();
  const auto bundle = peerproof::load_supplied_bundle(stage);
  const Tree source = stage.open_tree("source");
  const languages::RunPolicy policy = languages::RunPolicy::load_default();
  const std::vector<languages::Script> scripts = languages::read_scripts(policy, source);

  Proposal proposal{.plan = request.run ? request.run : claims.run, .reason = "The command was declared."};
  if (proposal.plan && request.llm_settings && request.llm_settings->engine) {
    if (request.llm_settings->require_live)
      throw make_setup_error(
          "usage.not_live",
          "--require-live is given, but the command is declared, so no engine would be asked",
          "leave out the engine, or the declared command");
    stage.log_event("The engine was not asked, since the command is declared");
  }
  if (!proposal.plan) {
    auto llm_proposal =
        request.llm_settings ? request_plan(stage, *request.llm_settings, source) : std::nullopt;
    const bool is_by_rule = !llm_proposal;
    proposal = llm_proposal ? std::move(*llm_proposal)
                            : propose_plan(policy, source, scripts,
                                           request.project_path ? request.project_path->str() : "",
                                           load_paper_identity(stage, claims));
    if (is_by_rule && bundle && !bundle->plans.empty() &&
        !std::ranges::contains(bundle->plans, proposal.plan))
      proposal = {.plan = bundle->plans[0], .reason = "It is the bundle's first plan."};
  }
  const auto complete_proposal = [&](Proposal& candidate) {
    if (bundle && candidate.repairs.patches.empty()) candidate.repairs.patches = bundle->patches;
    add_repairs(policy, source.get_inventory(), scripts, candidate);
  };
  complete_proposal(proposal);
  std::ranges::for_each(proposal.alternatives, complete_proposal);
  if (proposal.plan) {
    stage.log_event("Proposed a plan", proposal.plan->to_shell_command());
  } else {
    stage.log_event("Proposed no plan", proposal.reason, provenance::EventStatus::warning);
  }
  stage.save(proposal);
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
