#include "audit/admission/package.hpp"
#include "core/archives/archive.hpp"
#include "package_root.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "admit-case",  // the stage's name in receipts and errors
    .summary = "The part of admit-case that extracts and pins an archive. admit-case runs it when necessary.",
    .example = "referee admit-case --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

UnpackedSource unpack_archive(const provenance::Stage& /*stage*/, const AuditRequest& request,
                              const Directory& target) {
  if (request.commit)
    throw make_setup_error("usage.invalid", fmt::format("the source {} is not an archive", request.source),
                           "run admit-case instead of admit-archive");
  auto skipped = extract_archive(request.source, target, request.source_limits);
  const std::string prefix = find_wrapper_prefix(target.get_path(), skipped, request);
  for (auto& entry : skipped) entry.path.erase(0, prefix.size());
  return {(target.get_path() / prefix).parent_path(), std::move(skipped)};
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  admit_package(stage, unpack_archive);
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
