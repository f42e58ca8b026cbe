
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/cli/tool.hpp"
#include "core/fs/file.hpp"
#include "core/regex/regex.hpp"

namespace referee::registry {
namespace {

const Usage kUsage{
    .name = "plan-batch",
    .summary =
        "Turn a list of sources, each OWNER/NAME@COMMIT or OWNER/NAME@COMMIT:DIRECTORY, into a workflow's "
        "matrix.",
    .example = "referee plan-batch sources.txt",
    .options = {{"FILE", "", "The sources, separated by white space, commas or semicolons", true}},
};

Json make_job(std::string_view source, std::size_t number) {
  const auto repository =
      Regex(R"(^(?:https://github\.com/)?\K[\w.-]+/[\w.-]+?(?=(?:\.git)?/?@))").search(source);
  const auto commit = Regex("(?<=@)[0-9a-fA-F]{40}(?=:|$)").search(source);
  const auto directory = Regex("@[0-9a-fA-F]{40}:\\K.+").search(source);
  const auto path = directory ? normalize_relative_path(*directory) : std::nullopt;
  if (!repository || !commit || (directory && !path))
    throw make_input_error("batch.bad_source",
                           fmt::format("source {}, `{}`, is not OWNER/NAME@COMMIT[:DIRECTORY]", number,
                                       truncate_utf8(source, 200)),
                           "give the commit's 40 digits, since a branch can move");
  return Json::make_object(
      {{"source", fmt::format("{}@{:.12}{}", *repository, to_lower(*commit), path ? ":" + path->str() : "")},
       {"repository", *repository},
       {"commit", to_lower(*commit)},
       {"folder", path ? path->str() : "."},
       {"artifact", fmt::format("result-{}", number)}});
}

ExitCode run(const Args& args) {
  constexpr std::size_t kMaxJobs = 256;
  std::string text = replace_all(read_file(args.get_string("FILE"), kMaxDocumentBytes), "\ufeff", "");
  text = collapse_whitespace(to_utf8(text));
  // A directory's name may contain spaces, so a source ends only where the next begins.
  const Regex separator_pattern(R"([\s,;]+(?=[^\s,;]+@)|[\s,;]+$)");
  std::vector<std::string_view> sources;
  for (std::string_view remainder = text; !remainder.empty() && sources.size() <= kMaxJobs;) {
    const std::string_view separator =
        separator_pattern.search(remainder).value_or(remainder.substr(remainder.size()));
    if (separator.begin() != remainder.begin()) sources.emplace_back(remainder.begin(), separator.begin());
    remainder = {separator.end(), remainder.end()};
  }
  if (sources.empty() || sources.size() > kMaxJobs)
    throw make_input_error(
        "batch.bad_size",
        fmt::format("{} lists {} sources, but a batch has 1 to {}, GitHub's limit for one matrix",
                    args.get_string("FILE"), sources.empty() ? "no" : "too many", kMaxJobs),
        "split the list");
  Json jobs = Json::make_array();
  for (const auto source : sources) jobs.push_back(make_job(source, jobs.get_items().size() + 1));
  print(write_json(jobs, JsonLayout::line) + "\n");
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::registry

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::registry::kUsage, referee::registry::run);
}
