#include <algorithm>

#include "audit/report/row_scatter.hpp"
#include "registry/state/pull_request.hpp"
#include "registry/state/registration_stage.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "authorize",
    .summary =
        "With the submitter's consent to the delivered review: reserve an identifier, preserve the sources "
        "and propose the record.",
    .example = "referee register --submission a1b2c3d4e5f6",
    .options = make_registration_options(
        {kDryRunOption,
         {"--render-result", "DIR", "For a proof: a render that the renderer's workflow has already made"}}),
    .pipeline = "register",
};

bool is_packet_complete(const Path& path) {
  provenance::Packet packet(
      path, provenance::load_receipts(Directory(path), "register", [](const Error& error) { throw error; }));
  return std::ranges::all_of(std::array{review::RenderReceipt::kFile, std::string_view("source/")},
                             [&](std::string_view name) {
                               return packet.contains(name) &&
                                      !packet.find_outdated_input(*packet.find_producer(name));
                             }) &&
         std::ranges::none_of(packet.open_tree(review::RenderReceipt::kBundleDirectory).read_all(),
                              [](const auto& file) { return audit::has_row_scatter(file.second); });
}

// Rejects an unauthorized submission before anything is fetched. Prints its id if its packet must be rebuilt.
ExitCode run(const Args& args) {
  const RegistrationTarget target(args);
  const Submission submission = target.registry.load_submission(target.id);
  if (submission.status == status::kRegistered && submission.registration_attempt) return ExitCode::ok;
  const AuthorizedRegistration registration(target.registry, submission);
  if (!args.has_option("--dry-run")) {
    target.registry.get_profile().require_writes_allowed();
    if (has_branch_or_pull_request(registration)) return ExitCode::ok;
  }
  if (!target.packet || args.has_option("--render-result") || !is_packet_complete(*target.packet))
    print(target.id.str() + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
