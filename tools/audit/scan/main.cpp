#include "paper/extraction/scan.hpp"

#include <algorithm>

#include "audit/schema/llm_options.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/parallel.hpp"
#include "core/base/unicode.hpp"
#include "json_report.hpp"
#include "listing.hpp"
#include "paper/extraction/list_numbers.hpp"
#include "paper/formats/read_paper.hpp"
#include "provenance/packet/packet.hpp"

namespace referee::audit {
namespace {

const Usage kUsage = [] {
  Usage usage{
      .name = "scan",
      .summary =
          "Find the statistics that papers report, and check each against its own other numbers. Exits 1 if "
          "any is inconsistent.",
      .example = "referee scan samples/california-schools/paper.md --all",
      .options = {
          {"PAPER", "...", "PDF, LaTeX, Word (.docx), RTF, JATS, HTML, Markdown, text, CSV or .xlsx", true},
          {"--all", "", "List every cell of a table, and not only those with something to explain"},
          {"--csv", "", "Print every result as a row of CSV"},
          {"--text", "", "Print the text that was read, which offsets refer to"},
          {"--root", "DIR",
           "Read LaTeX's inputs only from here (default: the parent of the paper's directory)"},
          {"--packet", "DIR", ""}}};
  usage.options.append_range(kLlmOptions);
  return usage;
}();

paper::Paper load_paper(const Args& args, const std::string& name) {
  try {
    const Path paper_directory = std::filesystem::absolute(name).parent_path();
    return paper::read_paper(
        name, read_file(name, paper::kMaxPaperBytes),
        paper::make_disk_include_loader(name, {args.find("--root").value_or(paper_directory / "..")}));
  } catch (const Error& error) {
    if (error.exit_code != ExitCode::rejected) throw;
    return {.summary = {.name = to_utf8(name),
                        .unreadable_reason = to_utf8(error.summary + "; " + error.next_action)}};
  }
}

ScannedPaper load_scan_from_packet(const Path& path) {
  provenance::Packet packet(path);
  auto reading = packet.load<paper::PaperReading>();
  auto proposed = packet.load<ProposedResults>();
  std::ranges::move(proposed.results, std::back_inserter(reading.results));
  return {reading.paper,
          reading.results,
          proposed.call,
          proposed.rejection_reasons,
          reading.tables.value_or(std::vector<paper::Grid>()),
          reading.numbers.value_or(std::vector<paper::InventoryEntry>())};
}

void print_paper_text(const Args& args, const std::string& name) {
  const paper::Paper paper = load_paper(args, name);
  if (const auto& reason = paper.summary.unreadable_reason)
    throw make_input_error("paper.unread", name + " was not read", *reason);
  print(paper.text);
}

ExitCode run(const Args& args) {
  const auto names = args.get_values("PAPER");
  if (args.has_option("--csv") && args.has_option("--json"))
    throw make_setup_error("usage.invalid", "--csv and --json are mutually exclusive", "choose one");
  std::vector<ScannedPaper> papers(names.size());
  const InterruptGuard interrupts;  // must outlive the guards of the concurrent sandboxes
  if (const auto packet = args.find("--packet")) {
    papers = {load_scan_from_packet(*packet)};
  } else if (const auto llm_option = std::ranges::find_if(
                 kLlmOptions, [&](const Option& option) { return args.has_option(option.name); });
             llm_option != kLlmOptions.end()) {
    throw make_setup_error(
        "usage.invalid",
        fmt::format("{} is not supported by `referee tool scan`, which calls no language model",
                    llm_option->name),
        "use `referee scan`");
  } else {
    parallel_for(args.has_option("--text") ? 0 : names.size(), [&](std::size_t i) {
      InterruptGuard::throw_if_interrupted();
      paper::Paper paper = load_paper(args, names[i]);
      paper::PaperScan scan = paper::scan_paper(paper);
      if (!args.has_option("--csv")) papers[i].numbers = paper::list_numbers(paper, scan);
      papers[i].results = std::move(scan.results);
      papers[i].tables = std::move(scan.tables);
      papers[i].paper = paper.summary;
    });
  }
  if (args.has_option("--text")) {
    for (const auto& name : names) print_paper_text(args, name);
    return ExitCode::ok;
  }
  if (args.has_option("--json")) {
    print_json_report(papers);
  } else {
    print(args.has_option("--csv") ? format_csv(papers) : format_listing(papers, args.has_option("--all")));
  }
  if (std::ranges::all_of(
          papers, [](const ScannedPaper& scanned) { return scanned.paper.unreadable_reason.has_value(); }))
    return ExitCode::rejected;
  const auto is_clean = [](const ScannedPaper& scanned) {
    return !scanned.paper.unreadable_reason && scanned.paper.gaps.empty() &&
           !std::ranges::contains(scanned.results, false, &paper::Statistic::consistent);
  };
  return std::ranges::all_of(papers, is_clean) ? ExitCode::ok : ExitCode::negative;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
