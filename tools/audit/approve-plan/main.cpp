#include "audit/peerproof/bundle.hpp"
#include "audit/planning/approve.hpp"
#include "audit/schema/request.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "approve-plan",
    .summary =
        "Decide by policy whether the proposed plan may run. A refusal is evidence, and is recorded like an "
        "approval.",
    .example = "referee approve-plan --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const auto proposal = stage.load<Proposal>();
  const auto requested_command = stage.load<AuditRequest>().run;
  const Approval approval =
      evaluate_plan(languages::RunPolicy::load_default(), proposal, stage.open_tree("source"),
                    requested_command ? requested_command : stage.load<Claims>().run,
                    peerproof::load_supplied_bundle(stage));
  for (const auto& rejection : approval.rejections)
    stage.log_event("Refused a repair", rejection, provenance::EventStatus::warning);
  if (approval.approved) {
    stage.log_event("Approved the plan");
  } else if (proposal.plan) {
    stage.log_event("Refused the plan", approval.reason, provenance::EventStatus::failed);
  }
  stage.save(approval);
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
