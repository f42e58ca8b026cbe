#include <set>

#include "audit/verdict/summary.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/cli/tool.hpp"
#include "core/fs/file.hpp"
#include "core/html/text_table.hpp"
#include "core/json/record.hpp"
#include "result.hpp"

namespace referee::audit {
namespace {

// GitHub drops a job summary of over 1 MiB.
constexpr std::size_t kMaxMarkdownRows = 200;
constexpr std::size_t kMaxCellBytes = 600;

const Usage kUsage{
    .name = "summarize",
    .summary =
        "Put a check's result, or a batch of them, into a table or into annotations for GitHub Actions.",
    .example = "referee audit . --json >result.json; referee summarize result.json",
    .options = {{"PATH", "",
                 "What --json printed, or a directory of such files; with --batch, the directory that has "
                 "ARTIFACT/result.json for each job",
                 true},
                {"--batch", "FILE", "What plan-batch printed: give one row for each of its sources"},
                {"--format", "NAME", "markdown (default), csv or annotations"},
                {"--source", "DIR", "For annotations: the checked directory's path in its repository"},
                {"--claims", "FILE",
                 "For annotations: the claims file's path there, if it was given separately"}},
};

std::string escape_workflow_data(std::string_view text) {
  return replace_all(escape_control_characters(text), "%", "%25");
}
std::string escape_workflow_property(std::string_view text) {
  return replace_all(replace_all(escape_workflow_data(text), ":", "%3A"), ",", "%2C");
}

std::string format_annotations(const CheckResult& result, const Path& source, const Path& claims) {
  std::string text;
  for (const auto& item : result.items) {
    if (item.severity.empty()) continue;
    std::string location =
        item.file
            ? ",file=" +
                  escape_workflow_property((claims.filename() == *item.file ? claims : source / *item.file)
                                               .lexically_normal()
                                               .native())
            : "";
    if (item.file && item.line) location += fmt::format(",line={}", *item.line);
    text += fmt::format("::{} title={}{}::{}\n", item.severity,
                        escape_workflow_property(item.name + " (" + item.verdict + ")"), location,
                        escape_workflow_data(item.text));
  }
  return text;
}

struct BatchSummary {
  TextTable table{.header = {"source", "verdict", "summary", "first problem", "numbers", "confirmed",
                             "differing", "unchecked"}};
  Coverage coverage;
  std::size_t paper_count = 0;  // of the results that have a coverage

  // Adds `job_coverage` to the total, and to the last row.
  void add_coverage(const std::optional<Coverage>& job_coverage) {
    auto& row = table.rows.back();
    if (job_coverage) {
      ++paper_count;
      coverage.total += job_coverage->total;
      coverage.recomputed += job_coverage->recomputed;
      coverage.regenerated += job_coverage->regenerated;
      coverage.contradicted += job_coverage->contradicted;
      coverage.unchecked += job_coverage->unchecked;
      for (const std::uint64_t count :
           {job_coverage->total, job_coverage->recomputed + job_coverage->regenerated,
            job_coverage->contradicted, job_coverage->unchecked})
        row.push_back(std::to_string(count));
    }
    row.resize(table.header.size());
  }

  void add_result(const std::string& source, const CheckResult& result) {
    const bool has_problem =
        !result.items.empty() && !result.items[0].severity.empty() && result.items[0].text != result.summary;
    const std::string problem = has_problem ? result.items[0].name + ": " + result.items[0].text : "";
    table.rows.push_back({source, result.verdict, truncate_utf8(result.summary, kMaxCellBytes),
                          truncate_utf8(problem, kMaxCellBytes)});
    add_coverage(result.coverage);
  }

  [[nodiscard]] std::string describe_total() const {
    if (paper_count == 0) return "";
    return fmt::format("\nTotal over the papers of {} of {}: {}.\n", paper_count,
                       format_count(table.rows.size(), "source"), describe_number_coverage(coverage));
  }
};

// Returns one row for each job in `batch_file`.
BatchSummary summarize_batch(const std::string& batch_file, const Path& directory) {
  BatchSummary summary;
  const Json jobs = parse_json(read_file(batch_file, kMaxDocumentBytes), batch_file);
  for (const auto& job : jobs.get_items()) {
    // GitHub's action creates no subdirectory if it downloads only one artifact.
    const bool is_only_artifact =
        exists(directory / "artifact.txt") &&
        job["artifact"] == trim(read_file(directory / "artifact.txt", kMaxDocumentBytes));
    const Path job_directory =
        is_only_artifact ? directory : directory / SafeName(job["artifact"].get_string()).str();
    summary.add_result(job["source"].get_string(), read_check_result(job_directory / "result.json"));
  }
  return summary;
}

// Returns one row for each JSON file in `directory`, in order of name.
BatchSummary summarize_directory(const Path& directory) {
  std::set<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    if (entry.is_regular_file() && entry.path().extension() == ".json") files.insert(entry.path());
  }
  BatchSummary summary;
  for (const Path& file : files) summary.add_result(to_utf8(file.stem().native()), read_check_result(file));
  return summary;
}

TextTable tabulate_items(const CheckResult& result, std::size_t max_rows) {
  TextTable table{.header = {"item", "verdict", "explanation"}};
  for (const auto& item : std::span(result.items).first(std::min(result.items.size(), max_rows)))
    table.rows.push_back({item.name, item.verdict, truncate_utf8(item.text, kMaxCellBytes)});
  return table;
}

ExitCode run(const Args& args) {
  const std::string format = args.get_choice("--format", {"markdown", "csv", "annotations"}, "markdown");
  const Path path = args.get_string("PATH");
  const auto print_table = [&](const TextTable& table, const std::string& heading, const std::string& footer,
                               const std::optional<Coverage>& coverage) {
    const std::string markdown = heading + (table.rows.empty() ? "" : table.to_markdown()) + footer;
    args.print_result(Json::make_object({{"columns", to_json(table.header)},
                                         {"rows", to_json(table.rows)},
                                         {"coverage", to_json(coverage)}}),
                      format == "csv" ? table.to_csv() : markdown);
  };
  if (const auto batch = args.find("--batch"); batch || is_directory(path)) {
    if (format == "annotations")
      throw make_setup_error(
          "usage.invalid",
          fmt::format("--format annotations cannot be used with the batch {}", batch.value_or(path.native())),
          "choose markdown or csv");
    const BatchSummary summary = batch ? summarize_batch(*batch, path) : summarize_directory(path);
    print_table(summary.table, "", summary.describe_total(),
                summary.paper_count > 0 ? std::optional(summary.coverage) : std::nullopt);
    return ExitCode::ok;
  }
  static_cast<void>(file_size(path));  // throws if PATH is missing, which only a batch allows
  const CheckResult result = read_check_result(path);
  if (format == "annotations") {
    print(
        format_annotations(result, args.find("--source").value_or("."), args.find("--claims").value_or("")));
    return ExitCode::ok;
  }
  const TextTable table = tabulate_items(result, format == "markdown" ? kMaxMarkdownRows : SIZE_MAX);
  const std::size_t omitted_count = result.items.size() - table.rows.size();
  const std::string findings = result.coverage && result.coverage->total > 0
                                   ? describe_number_coverage(*result.coverage) + ".\n\n"
                                   : "";
  print_table(table,
              fmt::format("### referee: {}\n\n{}{}\n\n", escape_markdown(result.verdict), findings,

                          escape_markdown(result.summary)),
              omitted_count > 0 ? fmt::format("\nThe report has {} more.\n", omitted_count) : "",
              result.coverage);
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
