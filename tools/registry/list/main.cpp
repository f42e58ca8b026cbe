#include "core/base/unicode.hpp"
#include "registry/state/queue.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "list",
    .summary =
        "Show the submissions that await review, oldest first: id, time, source and run, separated by tabs.",
    .example = "referee list --registry my-registry",
    .options = {{"--all", "", "Show every submission, with its status as a last column"}},
};

ExitCode run(const Args& args) {
  const Registry registry(args);
  const Queue queue = args.has_option("--all") ? read_all_submissions(registry) : read_queue(registry);
  for (const auto& error : queue.errors) report_error(kUsage.name, error, false);
  Json rows = Json::make_array();
  std::string text;
  for (const auto& submission : queue.open) {
    if (!args.has_option("--all") && submission.status != status::kAwaitingReview) continue;
    const Json& run_id = submission.run->id;
    rows.push_back(Json::make_object({{"id", submission.id},
                                      {"status", submission.status},
                                      {"created_at", submission.created_at.str()},
                                      {"repository", submission.repository},
                                      {"commit", submission.commit},
                                      {"run", run_id}}));
    text += fmt::format("{}\t{}\t{}@{:.12}\trun {}{}\n", submission.id, submission.created_at.str(),
                        escape_control_characters(submission.repository), submission.commit.str(),
                        run_id.get_integer() ? write_json(run_id, JsonLayout::line)
                                             : escape_control_characters(run_id.get_string().substr(0, 12)),
                        args.has_option("--all") ? "\t" + escape_control_characters(submission.status) : "");
  }
  args.print_result(Json::make_object({{"submissions", rows}}), text);
  return queue.errors.empty() ? ExitCode::ok : ExitCode::negative;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
