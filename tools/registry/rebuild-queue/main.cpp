#include "core/base/text.hpp"
#include "registry/state/queue.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "rebuild-queue",
    .summary =
        "Derive the index of open submissions from every record, and store it unless it changed meanwhile.",
    .example = "referee rebuild-queue --registry my-registry",
};

ExitCode run(const Args& args) {
  const Registry registry(args);
  registry.get_profile().require_writes_allowed();
  const Queue queue = rebuild_queue(registry);
  for (const auto& error : queue.errors) report_error(kUsage.name, error, false);
  args.print_result(Json::make_object({{"open", queue.open.size()}, {"damaged", queue.errors.size()}}),
                    format_count(queue.open.size(), "open submission") + "\n");
  return queue.errors.empty() ? ExitCode::ok : ExitCode::negative;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
