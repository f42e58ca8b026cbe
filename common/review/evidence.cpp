#include "review/evidence.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"
#include "system/sandbox/sandbox.hpp"

namespace referee::review {
namespace {

constexpr std::size_t kMaxEvidenceBytes = 300'000;
constexpr std::size_t kMaxEvidenceFiles = 200;
constexpr std::uint64_t kMaxPaperBytes = std::uint64_t{100} << 20;
constexpr std::string_view kTruncationMarker = "\n<TRUNCATED>";

std::string extract_pdf_text(const Tree& source, const FileRecord& file) {
  const system::SandboxResult result =
      system::run_sandboxed({.command = {"pdftotext", "-layout", "-", "-"},
                             .input = source.read_prefix(file, kMaxPaperBytes),
                             .limits = {.timeout_seconds = 300}});
  if (result.termination_reason == system::TerminationReason::not_started) {
    throw make_setup_error("evidence.no_pdftotext",
                           fmt::format("reading {} for the reviewer needs pdftotext", file.path),
                           "install it: sudo apt-get install poppler-utils");
  }
  return result.has_succeeded() ? result.stdout_text : "";
}

EvidenceText read_evidence_file(const Tree& source, const FileRecord& file, std::size_t max_bytes) {
  const std::string extension = get_lowercase_extension(file.path.str());
  std::string bytes =
      extension == ".pdf" ? extract_pdf_text(source, file) : source.read_prefix(file, max_bytes + 1);
  if (extension == ".docx" || (extension == ".pdf" && trim(bytes).empty())) {
    log_message(
        fmt::format("warning: {} has no text that can be read, and the reviewer is told so", file.path));
    bytes = fmt::format("<a file whose text cannot be read: {}>", file.path);
  }
  return {.text = to_utf8(std::string_view(bytes).substr(0, max_bytes))
                      .append(bytes.size() > max_bytes ? kTruncationMarker : ""),
          .path = file.path.str()};
}

std::vector<EvidenceText> read_matching_files(const Tree& source, const Regex& pattern,
                                              std::size_t max_bytes_per_file) {
  std::vector<const FileRecord*> files;
  for (const auto& file : source.get_inventory().files) {
    if (pattern.search(file.path.str())) files.push_back(&file);
  }
  // Select the shallowest files. Then, from the smallest up, give each an equal fraction of the remaining
  // bytes, so that a large file cannot exclude the others.
  std::ranges::stable_sort(files, {},
                           [](const FileRecord* file) { return std::ranges::count(file->path.str(), '/'); });
  const std::size_t match_count = files.size();
  if (match_count > kMaxEvidenceFiles) files.erase(files.begin() + kMaxEvidenceFiles, files.end());
  std::ranges::stable_sort(files, {}, &FileRecord::bytes);
  std::vector<EvidenceText> texts;
  std::size_t remaining_bytes = kMaxEvidenceBytes;
  for (const FileRecord* file : files) {
    texts.push_back(read_evidence_file(
        source, *file, std::min(max_bytes_per_file, remaining_bytes / (files.size() - texts.size()))));
    remaining_bytes -= std::min(remaining_bytes, texts.back().text.size());
  }
  std::ranges::sort(texts, {}, &EvidenceText::path);
  if (match_count > files.size())
    texts.push_back(
        {.text = fmt::format("<{} not shown>", format_count(match_count - files.size(), "more file"))});
  return texts;
}

}  // namespace

std::vector<EvidenceText> read_evidence(const std::string& name, const EvidenceRule& rule, const Tree& source,
                                        const Json& mechanical_report) {
  std::vector<std::string> candidates;
  if (rule.path_pointer)
    candidates.push_back(mechanical_report.resolve_pointer(*rule.path_pointer).get_string());
  const std::string project_path = get_project_path(mechanical_report);
  const std::array search_directories{project_path.empty() ? "" : project_path + "/", std::string()};
  for (const auto& directory : search_directories) {
    for (const auto& file : rule.names.value_or(std::vector<std::string>{}))
      candidates.push_back(directory + file);
  }
  const std::size_t max_bytes =
      std::min<std::size_t>(rule.max_bytes_per_file.value_or(kMaxEvidenceBytes), kMaxEvidenceBytes);
  for (const auto& path : candidates) {
    if (const FileRecord* file = source.get_inventory().find(path))
      return {read_evidence_file(source, *file, max_bytes)};
  }
  if (rule.path_pattern) {
    auto texts = read_matching_files(source, Regex(*rule.path_pattern), max_bytes);
    if (!texts.empty()) return texts;
  }
  const std::string expected = candidates.empty() || candidates.back().empty() ? name : candidates.back();
  return {{.text = fmt::format("<missing file: {}>", expected), .path = expected}};
}

std::string get_project_path(const Json& mechanical_report) {
  return mechanical_report.resolve_pointer("/source/project_path").get_string();
}

std::string format_file_list(const Inventory& source) {
  std::string list;
  for (const auto& file : source.files) {
    if (list.size() > kMaxEvidenceBytes) return list.append(kTruncationMarker);
    list += fmt::format("{} {}\n", file.bytes, file.path);
  }
  return list;
}

}  // namespace referee::review
