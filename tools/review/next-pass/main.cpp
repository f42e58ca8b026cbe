#include "core/base/text.hpp"
#include "provenance/packet/stage.hpp"
#include "review/review_context.hpp"

namespace referee::review {
namespace {

const Usage kUsage{
    .name = "next-pass",
    .summary = "Print the rubric's steps that are still to be run, one a line, in order.",
    .example = "referee next-pass --packet .referee/a1b2c3d4e5f6",
    .options = {provenance::kPacketOption},
};

ExitCode run(const Args& args) {
  provenance::Packet packet(args.get_string("--packet"));
  packet.load_marker();
  const ReviewContext context(packet);
  // A prompt may contain earlier answers, so every step after an unanswered one is also pending.
  std::vector<std::string> pending_steps;
  for (const RubricStep* step : context.list_planned_steps()) {
    if (!pending_steps.empty() || has_unfinished_call(packet) || !context.is_answered(*step))
      pending_steps.push_back(step->id.str());
  }
  if (pending_steps.empty())
    log_message("next-pass: the packet has every answer; `run --again` requests new ones");
  args.print_result(Json::make_object({{"steps", to_json(pending_steps)}}),
                    pending_steps.empty() ? "" : join(pending_steps, "\n") + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::review

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::review::kUsage, referee::review::run);
}
