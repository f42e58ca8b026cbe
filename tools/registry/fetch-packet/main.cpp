#include "core/fs/directory.hpp"
#include "registry/github/workflows.hpp"
#include "registry/profile/options.hpp"
#include "system/process/program.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "fetch-packet",
    .summary =
        "Download the newest packet that the registry's workflow stored for a submission into the work "
        "directory. "
        "Prints its path.",
    .example = "referee replay \"$(referee fetch-packet --submission a1b2c3d4e5f6)\"",
    .options = {kSubmissionOption, {"--if-any", "", "Only warn if there is none that can be used"}},
};

// A workflow on another branch, or from a fork, may name its artifact as it likes.
std::optional<FileMap> download_packet_artifact(const Profile& profile, const SubmissionId& id) {
  if (profile.forge != ForgeKind::github)
    throw make_setup_error(
        "usage.not_on_github",
        fmt::format("{} is a local registry, whose packets are in the work directory of its passes",
                    profile.file.native()),
        "look there");
  GitHubApi api(profile, "token");
  const std::string name = "packet-" + id.str();
  auto artifacts = api.list_resources<GitHubArtifact>(
      fmt::format("/repos/{}/actions/artifacts?name={}", profile.repositories.state, name), "artifacts");
  std::erase_if(artifacts, [&](const GitHubArtifact& artifact) {
    const GitHubArtifact::Run& run = artifact.workflow_run;
    return artifact.name != name || run.head_branch != kMainBranch ||
           run.head_repository_id != run.repository_id;
  });
  return download_newest_artifact(api, profile.repositories.state, std::move(artifacts),
                                  {.max_bytes = std::uint64_t{1} << 30, .max_files = 1});
}

ExitCode fetch_packet(const Args& args) {
  const SubmissionId id(args.get_string("--submission"));
  const Path packet = args.get_work_directory() / id.str();
  if (exists(packet))
    throw make_setup_error("usage.packet_exists", fmt::format("{} already exists", packet.native()),
                           "move it away, or give another --work-dir");
  auto artifact = download_packet_artifact(load_profile(find_profile(args.get_registry_path())), id);

  if (!artifact)
    throw make_setup_error("packet.not_kept",
                           fmt::format("no packet of {} is stored; an artifact expires after 90 days", id),
                           "`referee run --submission ID` makes a new one");

  // It is a tar file, since an artifact preserves neither file modes nor every file name.
  const TemporaryDirectory unpacked(create_private_directory(args.get_work_directory(), ".fetching"));
  const system::ProgramResult result = system::run_program(
      {.command = {"tar", "--extract", "--gzip", "--no-same-owner", "--same-permissions", id.str()},
       .environment = system::inherit_variables({"PATH"}),
       .directory = unpacked.get_path(),
       .input = (*artifact)["packet.tar.gz"]});
  if (result.exit_code != 0)
    throw make_setup_error(
        "packet.damaged",
        fmt::format("cannot unpack the stored packet of {}: tar exited with status {}", id, result.exit_code),
        "delete that artifact, so that the next pass makes a new packet")
        .with_evidence(system::get_last_lines(result.stderr_text, 5));
  rename(unpacked.get_path() / id.str(), packet);
  args.print_result(Json::make_object({{"packet", absolute(packet).native()}}), packet.native() + "\n");
  return ExitCode::ok;
}

// With --if-any, only a transient error fails the command: the packet is optional, but may contain answers
// that were paid for.
ExitCode run(const Args& args) try { return fetch_packet(args); } catch (const Error& error) {
  if (!args.has_option("--if-any") || error.exit_code == ExitCode::retry || error.code.starts_with("usage."))
    throw;
  log_message("fetch-packet: continuing without one: " + error.summary);
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
