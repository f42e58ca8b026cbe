#include "audit/letter/letter.hpp"

#include "core/cli/tool.hpp"
#include "provenance/packet/packet.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "letter",
    .summary = "Print an audit's findings as a letter to the authors, in Markdown.",
    .example = "referee letter .referee/ID >letter.md",
    .options = {{"PACKET", "", "The packet of an audit", true}},
};

ExitCode run(const Args& args) {
  provenance::Packet packet(args.get_string("PACKET"));
  packet.load_marker();
  if (!packet.contains(Ledger::kFile))
    throw make_setup_error("letter.no_ledger",
                           fmt::format("the packet {} has no {}", args.get_string("PACKET"), Ledger::kFile),
                           "name the packet of a finished `referee audit` or `referee verify`");
  const auto ledger = packet.load<Ledger>();
  for (const Action& action : ledger.actions) {
    if (action.subject == ActionSubject::audit)
      log_message("For the editor, and not in the letter: " + action.text);
  }
  const std::string letter = render_letter(ledger);
  args.print_result(Json::make_object({{"letter", letter}}), letter);
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
