#include "audit/peerproof/bundle.hpp"
#include "provenance/exclusion/policy.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "write-bundle",
    .summary = "Print a case bundle of a packet's files and of what was approved for them.",
    .example = "referee write-bundle --packet .referee/ID >case.json",
    .options = {provenance::kPacketOption},
};

ExitCode run(const Args& args) {
  provenance::Packet packet(args.get_string("--packet"));
  const Tree source = packet.open_tree("source");
  const auto approval = packet.load<Approval>();
  if (!approval.approved)
    throw make_input_error("bundle.no_plan", "there is no plan to pin. " + approval.reason,
                           "name one with --run");
  for (const SkippedEntry& entry : source.get_inventory().skipped) {
    if (provenance::is_excluded_by_policy(entry)) continue;
    throw make_input_error("bundle.unpinnable",
                           fmt::format("{} cannot be pinned: {}", entry.path, entry.reason),
                           "remove it, or put the file itself there");
  }
  CaseBundle bundle{.plans = {*approval.approved}, .patches = approval.repairs.patches};
  for (const auto& alternative : approval.alternatives) {
    if (alternative.approved) bundle.plans.push_back(*alternative.approved);
  }
  for (const auto& file : source.get_inventory().files)
    bundle.files[file.path.str()] = peerproof::compute_bundle_digest(source.read_file(file));
  print(write_json(peerproof::make_bundle_document(bundle, packet.load<Claims>().title),
                   JsonLayout::state_file));
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
