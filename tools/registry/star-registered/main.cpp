#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "registry/state/queue.hpp"
#include "registry/state/registry.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "star-registered",
    .summary =
        "Have the archive's account star the source of each registered result on GitHub. Prints those that "
        "it starred.",
    .example = "referee star-registered --registry palomar --dry-run",
    .options = {{"--dry-run", "", "Only list them"}},
};

bool star_source(const Registry& registry, const Submission& submission) {
  const auto account =
      registry.get_forge().star_repository({submission.get_source(), submission.is_stored()});
  if (!account) return false;
  registry.update_submission(
      submission.id, "Star the source of", [&](const Submission& live, StateChange& change) {
        if (!live.source_star)
          change.set(
              &Submission::source_star,
              SourceStar{.account = *account, .repository = live.repository, .starred_at = change.now.str()});
      });
  return true;
}

ExitCode run(const Args& args) {
  const Registry registry(args);
  const bool is_dry_run = args.has_option("--dry-run");
  if (!is_dry_run) registry.get_profile().require_writes_allowed();
  std::vector<std::string> starred;
  const ExitCode exit_code =
      for_each_submission(read_queue(registry), kUsage.name, [&](const Submission& submission) {
        if (submission.status == status::kRegistered && (is_dry_run || star_source(registry, submission)))
          starred.push_back(escape_control_characters(submission.repository));
      });
  args.print_result(Json::make_object({{"repositories", to_json(starred)}}),
                    starred.empty() ? "" : join(starred, "\n") + "\n");
  return exit_code;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
