#include "registry/github/api.hpp"
#include "registry/profile/options.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "dispatch-pass",
    .summary =
        "Start the state repository's reviewer.yml for another pass, unless four have followed one another.",
    .example = "referee dispatch-pass --dispatch-depth 0 --max-reviews 3",
    .options = make_pass_options(),
};

ExitCode run(const Args& args) {
  constexpr std::uint64_t kMaxDepth = 4;
  const Profile profile = load_profile(find_profile(args.get_registry_path()));
  const std::uint64_t depth = args.get_count("--dispatch-depth", 0);
  if (profile.forge != ForgeKind::github || depth >= kMaxDepth) return ExitCode::ok;
  profile.require_writes_allowed();
  Json inputs = Json::make_object({{"depth", std::to_string(depth + 1)}});
  if (const auto max_reviews = args.find("--max-reviews")) inputs.set("max_reviews", *max_reviews);
  try {
    GitHubApi(profile, "dispatch_token")
        .require_success(
            "POST",
            fmt::format("/repos/{}/actions/workflows/reviewer.yml/dispatches", profile.repositories.state),
            Json::make_object({{"ref", kMainBranch}, {"inputs", inputs}}));
    log_message("dispatch-pass: asked for another pass");
  } catch (const Error& error) {
    // The work is still queued, and the next scheduled pass takes it.
    log_message(
        fmt::format("warning: no further pass was started: {}; {}", error.summary, error.next_action));
  }
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
