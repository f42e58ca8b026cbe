#include "review/spend.hpp"

#include "core/base/unicode.hpp"

namespace referee::review {
namespace {

const Usage kUsage{
    .name = "spend",
    .summary = "Print the token usage of reviews, and their cost where it can be computed exactly.",
    .example = "referee status --submission a1b2c3d4e5f6 --json | referee spend -",
    .options = {{"FILE", "", "A packet, its spend.json or a submission's record; - for stdin", true}},
};

struct SpendSummary {
  Json measured_at;
  std::string text;
  REFEREE_RECORD(JsonField("measured_at", measured_at), JsonField("summary", text))
};

// `document` is a submission's state.json, which has `status`, or else a single spend record.
Json::Array list_spend_records(const Json& document) {
  if (document["status"].is_null()) return {document};
  return document["spend"].get_items();
}

ExitCode run(const Args& args) {
  Path path = args.get_string("FILE") == "-" ? "/dev/stdin" : args.get_string("FILE");
  if (is_directory(path) && (!exists(path / kSpendFile) || has_unfinished_call(provenance::Packet(path)))) {
    throw make_setup_error(
        "spend.not_counted",
        fmt::format("the last run in {} was interrupted before it wrote spend.json", path.native()),
        fmt::format("referee synthesize --spend-only --packet {}", path.native()));
  }
  if (is_directory(path)) path /= kSpendFile;
  const Json document = parse_json(read_file(path, kMaxDocumentBytes), path.native());
  std::vector<SpendSummary> summaries;
  std::string text;
  for (const auto& record : list_spend_records(document)) {
    const auto& summary = summaries.emplace_back(record["measured_at"], format_spend(record));
    text += escape_control_characters(fmt::format("{}  {}", summary.measured_at.get_string(), summary.text)) +
            '\n';
  }
  args.print_result(Json::make_object({{"reviews", to_json(summaries)}}), text);
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::review

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::review::kUsage, referee::review::run);
}
