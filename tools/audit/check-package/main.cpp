#include <algorithm>

#include "audit/documentation/documentation_checks.hpp"
#include "audit/inspection/figure_status.hpp"
#include "audit/inspection/file_checks.hpp"
#include "audit/inspection/personal_data.hpp"
#include "audit/inspection/software_checks.hpp"
#include "audit/schema/computed_table.hpp"
#include "audit/schema/package_inspection.hpp"
#include "audit/schema/request.hpp"
#include "audit/schema/run_figures.hpp"
#include "core/base/text.hpp"
#include "data/formats/formats.hpp"
#include "paper/formats/read_paper.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "check-package",
    .summary =
        "Check the package's README, licence, files and versions, and find which script made each figure and "
        "output.",
    .example = "referee check-package --packet .referee/ID",
    .options = {provenance::kPacketOption},
};

std::expected<std::string, std::string> read_document_text(const PackageFiles& files,
                                                           const FileRecord& file) {
  const std::string name(get_base_name(file.path.str()));
  std::string bytes = files.read_text(file);
  // The paper's reader would drop link targets and code blocks, and reject a legacy encoding.
  if (is_plain_text_document(name, bytes)) return bytes;
  paper::Paper document = paper::read_paper(name, bytes, [](const std::string&) { return std::nullopt; });
  if (document.summary.unreadable_reason) return std::unexpected(*document.summary.unreadable_reason);
  return std::move(document.text);
}

// Reads the column names of each distinct data file, within limits on the files that must be parsed whole.
class ColumnNameCache {
 public:
  explicit ColumnNameCache(const Tree& source) : source_(source) {}

  std::optional<std::vector<std::string>> read_names(const FileRecord& file) {
    const auto [entry, is_new] = names_by_digest_.try_emplace(file.sha256.str());
    if (is_new) entry->second = read_uncached_names(file);
    return entry->second;
  }

 private:
  static constexpr std::size_t kHeaderSearchBytes = std::size_t{128} << 10;
  static constexpr std::uint64_t kMaxParsedBytes = std::uint64_t{256} << 20;
  static constexpr std::uint64_t kMaxSandboxedBytes = std::uint64_t{20} << 20;
  static constexpr std::size_t kMaxSandboxedFileCount = 25;

  std::optional<std::vector<std::string>> read_uncached_names(const FileRecord& file) try {
    const std::string& path = file.path.str();
    const std::string extension = get_lowercase_extension(path);
    if (std::ranges::contains(std::array{".csv", ".tsv", ".tab", ".dat"}, extension))
      return data::list_column_names(
          data::DataFile::make_in_memory(path, source_.read_prefix(file, kHeaderSearchBytes)));
    const bool needs_sandbox = std::ranges::contains(std::array{".rds", ".rda", ".rdata", ".xls"}, extension);
    if (file.bytes > (needs_sandbox ? kMaxSandboxedBytes : kMaxParsedBytes)) return std::nullopt;
    if (needs_sandbox) ++sandboxed_file_count_;
    if (needs_sandbox && sandboxed_file_count_ > kMaxSandboxedFileCount) return std::nullopt;
    return data::list_column_names(
        {.name = path, .byte_count = file.bytes, .open_stream = [&] { return source_.open_stream(file); }});
  } catch (const Error& error) {
    if (error.owner != ErrorOwner::submitter && error.code != "sandbox.unavailable" &&
        error.code != "zip.invalid")
      throw;
    return std::nullopt;
  }

  const Tree& source_;
  std::map<std::string, std::optional<std::vector<std::string>>> names_by_digest_;
  std::size_t sandboxed_file_count_ = 0;
};

// Returns the page of `offset`: from the source map, or else from the numbers on both sides of it.
std::optional<std::size_t> find_page(const paper::Paper& paper, const paper::PaperReading& reading,
                                     std::size_t offset) {
  if (!reading.paper.pages) return std::nullopt;
  if (!paper.source_map.empty()) return paper.find_source_entry(offset).page_or_line;
  if (!reading.numbers) return std::nullopt;
  const auto next = std::ranges::lower_bound(
      *reading.numbers, offset, {},
      [](const paper::InventoryEntry& entry) { return entry.location.source.start; });
  if (next == reading.numbers->begin() || next == reading.numbers->end()) return std::nullopt;
  const auto page = next->location.source.page;
  return page == std::prev(next)->location.source.page ? page : std::nullopt;
}

std::vector<Exhibit> inspect_figures(provenance::Stage& stage, const PackageFiles& files, paper::Paper& paper,
                                     const Run& run, const CodeIndex& code) {
  const auto paper_file = stage.load<Claims>().paper;
  if (!paper_file || paper.text.empty()) return {};
  PaperDocument document{.name = paper_file->name, .sha256 = paper_file->sha256, .text = paper.text};
  if (std::ranges::contains(std::array{".tex", ".md", ".rmd", ".qmd", ".rnw"},
                            get_lowercase_extension(document.name))) {
    if (stage.contains(kSuppliedPaperFile)) {
      document.source_text = stage.read_file(kSuppliedPaperFile);
    } else if (const FileRecord* file = files.inventory.find(document.name)) {
      document.source_text = files.read_text(*file);
    }
  }
  const PaperFigures figures = match_paper_figures(files, document);
  std::vector<Exhibit> exhibits = assess_figures(figures, files.inventory, run, code);
  if (exhibits.empty()) return exhibits;
  const auto reading = stage.load<paper::PaperReading>();
  if (stage.contains(paper::Paper::kSourceMapFile))
    paper.load_source_map(stage.load<Json>(paper::Paper::kSourceMapFile));
  for (std::size_t index = 0; index < exhibits.size(); ++index) {
    if (const auto offset = figures.figures[index].offset)
      exhibits[index].page = find_page(paper, reading, *offset);
  }
  return exhibits;
}

void attribute_run_outputs(provenance::Stage& stage, const Run& run, const CodeIndex& code,
                           PackageInspection& inspection) {
  const auto add_output = [&](const std::string& output) {
    if (auto scripts = code.attribute_output(output); !scripts.empty())
      inspection.scripts_by_output[output] = std::move(scripts);
  };
  add_output("stdout");
  add_output("stderr");
  for (const languages::Script* script : code.get_planned_scripts()) add_output(script->path);
  for (const WrittenFile& file : run.written_files) {
    if (!file.exclusion_reason || file.exclusion_reason == kBinaryFileReason) add_output(file.path.str());
  }
  if (!stage.contains(kFirstRun.get_results_path())) return;
  const auto results = stage.load<CapturedResults>(kFirstRun.get_results_path());
  for (const ComputedTable& table : results.tables) {
    if (!table.model || !code.is_planned(table.file)) continue;
    auto& scripts = inspection.scripts_by_call[table.name];
    if (!std::ranges::contains(scripts, table.file)) scripts.push_back(table.file);
  }
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const auto request = stage.load<AuditRequest>();
  const Tree source = stage.open_tree("source");
  const PackageFiles files{source.get_inventory(),
                           [&](const FileRecord& file) { return source.read_file(file); },
                           request.project_path ? request.project_path->str() + "/" : ""};
  const Run first_run = stage.contains(Run::kFile) ? stage.load<Run>() : Run();
  const auto environment =
      stage.contains(BuiltEnvironment::kFile) ? stage.load<BuiltEnvironment>() : BuiltEnvironment();
  paper::Paper paper;
  if (stage.contains(paper::Paper::kTextFile)) paper.text = stage.read_file(paper::Paper::kTextFile);

  const auto policy = languages::RunPolicy::load_default();
  const auto scripts = languages::read_scripts(policy, source);
  const CodeIndex code(policy, scripts, first_run.plan);
  const ReadmeText readme =
      collect_readme_text(files, [&](const FileRecord& file) { return read_document_text(files, file); });
  ColumnNameCache column_names(source);

  PackageInspection inspection{.checks = check_documentation(files, readme, paper.text),
                               .figures = inspect_figures(stage, files, paper, first_run, code)};
  inspection.checks.append_range(std::array{
      check_dependencies_complete(files, readme, code),
      check_versions(readme, first_run, environment.libraries),
      check_missing_files(files, readme, first_run, code), check_unused_files(files, readme, first_run),
      check_duplicate_files(files, first_run),
      check_personal_data(files, [&](const FileRecord& file) { return column_names.read_names(file); })});
  attribute_run_outputs(stage, first_run, code, inspection);
  stage.save(inspection);
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
