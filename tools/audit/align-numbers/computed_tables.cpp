#include "computed_tables.hpp"

#include <algorithm>

#include "audit/alignment/read_output.hpp"
#include "audit/tracing/run_output.hpp"
#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit {
namespace {

constexpr std::uint64_t kMaxDepositedFileBytes = std::uint64_t{2} << 20;
constexpr std::uint64_t kMaxDepositedTotalBytes = std::uint64_t{32} << 20;
// A larger spreadsheet or delimited file is data.
constexpr std::uint64_t kMaxDepositedSheetBytes = std::uint64_t{64} << 10;

bool is_possible_output(const FileRecord& file) {
  constexpr std::array kTextExtensions{".tex", ".txt", ".log",  ".out", ".rout", ".lst",  ".smcl",
                                       ".md",  ".htm", ".html", ".rtf", ".docx", ".ipynb"};
  constexpr std::array kSheetExtensions{".csv", ".tsv", ".xlsx"};
  const std::string extension = get_lowercase_extension(file.path.str());
  if (std::ranges::contains(kSheetExtensions, extension)) return file.bytes <= kMaxDepositedSheetBytes;
  return std::ranges::contains(kTextExtensions, extension) && file.bytes <= kMaxDepositedFileBytes;
}

// Reading a PDF starts a sandbox, and most of those that a run writes are plots.
bool is_figure_path(std::string_view path) {
  static const Regex pattern(R"((?i)^(?!.*tab).*(?:fig|plot|graph|map|chart).*\.pdf$)");
  return pattern.search(path).has_value();
}

bool is_copy_of_paper(const FileRecord& file, const paper::PaperSummary& paper) {
  static const Regex manuscript_name(R"((?i)^(?:readme|paper|manuscript|ms|main|article|preprint)\b)");
  const auto get_stem = [](const std::string& path) { return Path(path).stem().native(); };
  return get_stem(file.path.str()) == get_stem(paper.name) ||
         manuscript_name.search(get_base_name(file.path.str())) ||
         std::ranges::contains(paper.files, file.sha256, &paper::Document::sha256);
}

}  // namespace

std::vector<ComputedTable> read_run_tables(provenance::Packet& packet, RunFiles files) {
  RunOutput output(packet, files);
  std::vector<ComputedTable> tables = std::move(output.computed);
  if (!output.run.was_started() || !packet.contains(files.get_echoes_path())) return tables;
  auto echoes = packet.load<ExcludedOutputRanges>(files.get_echoes_path());
  const auto add_tables = [&](const std::string& name, const std::string& path, std::string_view bytes) {
    tables.append_range(read_computed_tables(name, bytes, echoes.byte_ranges[path]));
  };
  add_tables("stdout", files.get_stdout_path(), output.stdout_text);
  const Tree outputs = packet.open_tree(files.get_outputs_directory());
  for (const FileRecord& file : outputs.get_inventory().files)
    add_tables(file.path.str(), fmt::format("{}/{}", files.get_outputs_directory(), file.path),
               outputs.read_file(file));
  add_tables("stderr", files.get_stderr_path(), packet.read_file(files.get_stderr_path()));
  return tables;
}

std::vector<ComputedTable> read_document_tables(provenance::Packet& packet, RunFiles files) {
  std::vector<ComputedTable> tables;
  if (!packet.contains(files.get_documents_directory() + "/")) return tables;
  const Tree documents = packet.open_tree(files.get_documents_directory());
  for (const FileRecord& file : documents.get_inventory().files) {
    if (!is_figure_path(file.path.str()))
      tables.append_range(read_computed_tables(file.path.str(), documents.read_file(file)));
  }
  return tables;
}

std::vector<ComputedTable> read_deposited_tables(const Tree& source, const paper::PaperSummary& paper,
                                                 const Run& run) {
  std::vector<ComputedTable> tables;
  std::uint64_t total_bytes = 0;
  for (const FileRecord& file : source.get_inventory().files) {
    // A file that the run read is its input.
    if (!is_possible_output(file) || is_copy_of_paper(file, paper) ||
        total_bytes + file.bytes > kMaxDepositedTotalBytes ||
        std::ranges::any_of(run.read_files, [&](const paper::Document& input) {
          return input.name == file.path.str() &&
                 !std::ranges::contains(run.written_files, file.path, &WrittenFile::path);
        }))
      continue;
    total_bytes += file.bytes;
    tables.append_range(read_computed_tables(file.path.str(), source.read_file(file)));
  }
  return tables;
}

}  // namespace referee::audit
