#include <unistd.h>

#include "audit/admission/package.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "admit-case",
    .summary =
        "Pin the source, and for a review the policy: hash every file, and reject what differs from what was "
        "verified.",
    .example = "referee admit-case --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

// Returns the tool that links the libraries which this source needs, or nullopt for a directory or no source.
std::optional<std::string_view> select_delegate_tool(provenance::Stage& stage) {
  if (stage.load_marker().kind != provenance::PacketKind::audit) return "admit-commit";
  const auto request = stage.load<AuditRequest>();
  if (request.commit) return "admit-commit";
  if (!request.source.empty() && !is_directory(Path(request.source))) return "admit-archive";
  return std::nullopt;
}

ExitCode run(const Args& args, char** argv) {
  provenance::Stage stage(args);
  if (const auto tool = select_delegate_tool(stage)) {
    // The packet's lock is released on exec.
    const Path program = get_product_root() / "tools" / *tool;
    execv(program.c_str(), argv);
    throw make_os_error("run", program.native());
  }
  admit_package(stage, /*unpack_source=*/nullptr);
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage,
                           [&](const referee::Args& args) { return referee::audit::run(args, argv); });
}
