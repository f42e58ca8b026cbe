#include "audit/verdict/derive_ledger.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "judge",
    .summary = "Compare the printed numbers with the recomputed ones and with the run, and write the ledger.",
    .example = "referee judge --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  stage.save(derive_ledger(stage));
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
