#include "registry_pages.hpp"

#include <unistd.h>

#include "core/fs/directory.hpp"
#include "pipeline.hpp"

namespace referee {
namespace {

constexpr double kSiteMaxAgeSeconds = 2;

}  // namespace

// The previous server may have served another registry.
RegistryPages::RegistryPages(const ServeSettings& settings) : settings_(settings) {
  remove_tree(settings.directory / "site");
}

// A registry's profile can name any environment variable, so these commands inherit all of them.
Json RegistryPages::run_command(std::vector<std::string> arguments, std::string input) {
  if (!settings_.registry)
    throw HttpError(404, "registry.unnamed", "this server has no registry", "start it with --registry");
  PipelineCall pipeline{.arguments = std::move(arguments),
                        .directory = std::filesystem::current_path(),
                        .input = std::move(input),
                        .timeout_seconds = 600};
  pipeline.arguments.push_back("--registry=" + *settings_.registry);
  for (char** variable = environ; *variable != nullptr; ++variable)
    pipeline.environment.emplace_back(*variable);
  return run_referee(pipeline);
}

void RegistryPages::send_site_file(RequestContext& call, const std::string& name) {
  const Path site = settings_.directory / "site";
  if (const std::scoped_lock lock(site_mutex_);
      Instant::now().get_seconds_since(site_write_time_) > kSiteMaxAgeSeconds) {
    std::vector<std::string> arguments{"site", site, "--if-changed"};
    if (!settings_.public_url.empty())
      arguments.push_back(fmt::format("--url={}/registry/", settings_.public_url));
    run_command(arguments);
    site_write_time_ = Instant::now();
  }
  call.send_file(site, name.empty() ? "index.html" : name,
                 name.starts_with("files/") ? ContentPolicy::untrusted : ContentPolicy::page);
}

void RegistryPages::handle_submission(RequestContext& call, const std::string& id,
                                      const std::string& action) {
  rate_.record_request(get_client_id(call, settings_));
  const Json request = call.read_json_body(1000);
  const SemaphoreGuard guard(semaphore_, std::chrono::seconds(5));
  const auto load_view = [&] {
    return run_command({"submitter-view", "--submission=" + id},
                       call.get_header("x-referee-key").substr(0, 100));
  };
  const Json view = load_view();
  if (action.empty()) return call.send_json(200, view);
  std::vector<std::string> arguments{action, "--submission=" + id};
  if (action == "consent") {
    const auto review = Digest::parse(request["review_sha256"].get_string());
    if (!review)
      throw HttpError(400, "consent.no_review", "consent must name the review that was read",
                      "send its review_sha256");
    arguments.push_back("--review=" + review->str());
  }
  run_command(arguments);
  call.send_json(200, load_view());
}

}  // namespace referee
