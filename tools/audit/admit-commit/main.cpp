#include "admission.hpp"
#include "audit/admission/package.hpp"
#include "registry/forge/sources.hpp"

namespace referee::audit {
namespace {

static_assert(kRegistryMarkerFile == registry::Profile::kFile);

const Usage kUsage{
    .name = "admit-case",  // the stage's name in receipts and errors
    .summary =
        "The part of admit-case that fetches and pins a Git commit. admit-case runs it when necessary.",
    .example = "referee admit-case --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

UnpackedSource check_out_commit(const provenance::Stage& stage, const AuditRequest& request,
                                const Directory& target) {
  if (!request.commit)
    throw make_setup_error("usage.invalid", fmt::format("the source {} is not a Git commit", request.source),
                           "run admit-case instead of admit-commit");
  const system::GitRepository repository = system::GitRepository::create_temporary(stage.get_path());
  registry::fetch_remote_commit(repository, {request.source}, *request.commit, registry::FetchDepth::shallow);
  return {
      target.get_path(),
      system::GitRepository(repository.get_path()).check_out(*request.commit, target, request.source_limits)};
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  if (stage.load_marker().kind == provenance::PacketKind::audit) {
    admit_package(stage, check_out_commit);
  } else {
    admit_submission(args, stage);
  }
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
