#include "reading.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/tree/lfs.hpp"
#include "paper/checks/anchor.hpp"
#include "paper/extraction/list_numbers.hpp"
#include "paper/formats/read_paper.hpp"

namespace referee::audit {
namespace {

paper::Paper load_paper(provenance::Stage& stage, const AuditRequest& request, const Tree& source,
                        const std::string& name) {
  if (request.paper) {
    const Json included =
        stage.contains(kSuppliedIncludesFile) ? stage.load<Json>(kSuppliedIncludesFile) : Json();
    return paper::read_paper(name, stage.read_file(kSuppliedPaperFile), [&](const std::string& path) {
      return included[path].is_null() ? std::nullopt : std::optional(included[path].get_string());
    });
  }
  const auto read_source_file = [&](const std::string& path) -> std::optional<std::string> {
    const auto relative_path = normalize_relative_path(path);
    const FileRecord* file = relative_path ? source.get_inventory().find(relative_path->str()) : nullptr;
    return file != nullptr && file->bytes <= paper::kMaxPaperBytes ? std::optional(source.read_file(*file))
                                                                   : std::nullopt;
  };
  const auto bytes = read_source_file(name);
  if (!bytes)
    return {
        .summary = {.name = name, .unreadable_reason = name + " is larger than 100 MB; give a smaller copy"}};
  if (is_lfs_pointer(*bytes)) {
    const Error error = make_lfs_pointer_error("paper.lfs_pointer", name);
    return {.summary = {.name = name, .unreadable_reason = error.summary + "; " + error.next_action}};
  }
  return paper::read_paper(name, *bytes, [&](const std::string& path) {
    return read_source_file(name.substr(0, name.rfind('/') + 1) + path);
  });
}

// Copies the numbers and the location of a coefficient to `claim`, if it is the only one in `results` whose
// sentence or row contains `term`. An empty `term` matches all.
void fill_reported_numbers(std::span<const paper::Statistic> results, const std::string& term, Claim& claim) {
  std::vector<const paper::Statistic*> candidates;
  for (const auto& result : results) {
    if (result.estimate && result.is_model_result() && result.test != paper::Statistic::Test::mean &&
        result.test != paper::Statistic::Test::ratio)
      candidates.push_back(&result);
  }
  const bool is_only_coefficient = candidates.size() == 1;
  std::erase_if(candidates, [&](const paper::Statistic* result) {
    return !to_lower(result->location.before + (is_only_coefficient ? result->location.after : ""))
                .contains(to_lower(term));
  });
  if (candidates.size() != 1) return;
  claim.reported = candidates[0]->to_reported_fields();
  claim.location = candidates[0]->location.describe();
}

std::vector<paper::Anchor> anchor_claims(const paper::Paper& paper, std::span<const paper::Statistic> results,
                                         const ClaimsFile& file) {
  const auto& claims = file.claims.claims;
  if (claims.empty() || paper.summary.unreadable_reason)
    return {claims.size(),
            {.explanation = "The paper could not be read, so its numbers are a transcription."}};
  const paper::AnchorFinder anchor_finder(paper, results);
  std::vector<paper::Anchor> anchors;
  for (const auto& claim : claims) {
    const auto page = file.pages.find(claim.id);
    anchors.push_back(anchor_finder.find_anchor(
        {claim.quote, page == file.pages.end() ? std::nullopt : std::optional(page->second),
         claim.reported}));
  }
  // A document without results, such as an abstract or a README, cannot contradict a claim. Neither can a
  // paper with unread parts.
  const bool has_no_results = results.empty() && !anchor_finder.has_decimal_numbers();
  for (auto& anchor : anchors) {
    if (has_no_results && !anchor.location)
      anchor = {.explanation = "The paper prints no results, so its numbers are a transcription."};
    if (!paper.summary.gaps.empty() && !anchor.not_printed.empty())
      anchor = {.explanation = anchor.explanation +
                               " A part of the paper was not read, so its numbers are a transcription."};
  }
  return anchors;
}

}  // namespace

void read_paper_and_anchor_claims(provenance::Stage& stage, const AuditRequest& request, const Tree& source,
                                  ClaimsFile& file) {
  if (!file.claims.paper) return;
  paper::Paper paper = load_paper(stage, request, source, file.claims.paper->name);
  paper::PaperScan scan = paper::scan_paper(paper);
  paper::PaperReading reading{.numbers = paper::list_numbers(paper, scan)};
  reading.results = std::move(scan.results);
  reading.tables = std::move(scan.tables);
  reading.paper = paper.summary;
  for (auto& claim : file.claims.claims) {
    if (claim.reported.empty()) fill_reported_numbers(reading.results, file.paper_term, claim);
  }
  reading.anchors = anchor_claims(paper, reading.results, file);
  if (paper.summary.unreadable_reason) {
    stage.log_event("The paper was not read", *paper.summary.unreadable_reason,
                    provenance::EventStatus::warning);
  } else {
    const auto inconsistent_count = std::ranges::count(reading.results, false, &paper::Statistic::consistent);
    stage.log_event(
        fmt::format("Found {} in {}", format_count(reading.results.size(), "statistic"), paper.summary.name),
        inconsistent_count > 0 ? fmt::format("{} inconsistent", inconsistent_count) : "",
        inconsistent_count > 0 ? provenance::EventStatus::warning : provenance::EventStatus::done);
    if (request.llm_settings && (request.llm_settings->read_with || request.llm_settings->recorded))
      stage.write_file(paper::Paper::kSourceMapFile,
                       write_json(paper.serialize_source_map(), JsonLayout::line));
    stage.write_file(paper::Paper::kTextFile, std::move(paper.text));
  }
  for (const auto& gap : paper.summary.gaps)
    stage.log_event("A part of the paper was not read", gap, provenance::EventStatus::warning);
  stage.save(reading);
}

}  // namespace referee::audit
