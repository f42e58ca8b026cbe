#include "paper/extraction/scan.hpp"

#include <algorithm>
#include <iterator>

#include "core/base/parallel.hpp"
#include "core/regex/regex.hpp"
#include "paper/checks/consistency.hpp"
#include "paper/extraction/sentences.hpp"
#include "paper/extraction/table_statistics.hpp"
#include "paper/tables/read_grids.hpp"

namespace referee::paper {
namespace {

// Returns the caveats in `chunk` that apply to the entire paper. A caveat in the sentence of a result that
// has a test statistic or an estimate applies only to that result, and the bibliography describes other
// studies.
Caveats find_global_caveats(const Paper& paper, const TextRegions& regions, TextSpan chunk,
                            std::span<const SentenceResult> results) {
  std::string other_text;
  const auto append_lines = [&](std::size_t start, std::size_t end) {
    while (start < end) {
      const std::size_t line_end = std::min(paper[{0, end}].find('\n', start), end - 1) + 1;
      if (regions.find_region(start).kind != RegionKind::bibliography) other_text += paper[{start, line_end}];
      start = line_end;
    }
    other_text += "\n\n";
  };
  std::size_t offset = chunk.start;
  for (const auto& [statistic, sentence, is_tentative] : results) {
    if (!statistic.statistic && !(statistic.estimate && statistic.is_model_result())) continue;
    append_lines(offset, sentence.start);
    offset = std::max(offset, sentence.end);
  }
  append_lines(offset, chunk.end);
  return Caveats::parse_passage(other_text);
}

Caveats merge_caveats(Caveats first, const Caveats& second) {
  for (const auto flag :
       {&Caveats::is_one_sided, &Caveats::is_two_sided, &Caveats::is_corrected, &Caveats::is_resampled})
    first.*flag = first.*flag || second.*flag;
  return first;
}

// Returns the number of results of the same kind as `results[index]` that have a p-value and are in its
// paragraph.
std::size_t count_comparisons(const Paper& paper, std::span<const SentenceResult> results,
                              std::size_t index) {
  constexpr std::size_t kMaxNeighbors = 10;
  constexpr std::size_t kMaxGapBytes = 300;
  const auto is_adjacent = [&](std::size_t next) {
    const std::size_t start = results[next - 1].statistic.location.end;
    const auto gap = paper[{start, std::max(start, results[next].statistic.location.start)}];
    return gap.size() <= kMaxGapBytes && !gap.contains("\n\n");
  };
  std::size_t first = index;
  std::size_t end = index + 1;
  while (first > 0 && index - first < kMaxNeighbors && is_adjacent(first)) --first;
  while (end < results.size() && end - index <= kMaxNeighbors && is_adjacent(end)) ++end;
  return std::ranges::count_if(results.subspan(first, end - first), [&](const SentenceResult& other) {
    return other.statistic.test == results[index].statistic.test && other.statistic.p;
  });
}

void check_sentence_results(const Paper& paper, std::span<SentenceResult> results,
                            const Caveats& global_caveats) {
  for (std::size_t index = 0; index < results.size(); ++index) {
    auto& [result, sentence, is_tentative] = results[index];
    const bool starts_paragraph = sentence.start < 2 || paper[{sentence.start - 2, sentence.start}] == "\n\n";
    const TextSpan passage = starts_paragraph || result.test != Statistic::Test::mean
                                 ? sentence
                                 : paper.expand_to_sentence({sentence.start - 1, sentence.end});
    check_consistency(result, {.local_caveats = Caveats::parse_passage(paper[sentence]),
                               .global_caveats = global_caveats,
                               .passage = paper[passage],
                               .comparison_count = count_comparisons(paper, results, index)});
    if (is_tentative)
      withdraw_inconsistency(result, "But the sentence does not make clear what these numbers are.");
  }
}

// Sets `is_ocr` on each of `results` that has a recognized word. Such a result is never inconsistent.
void mark_ocr_results(const Paper& paper, std::span<Statistic> results) {
  if (std::ranges::none_of(paper.source_map, &SourceMapEntry::is_ocr)) return;
  for (Statistic& result : results) {
    const std::span words(
        &paper.find_source_entry(result.location.start),
        &paper.find_source_entry(std::max(result.location.end, result.location.start + 1) - 1) + 1);
    const auto is_ocr_number = [&](const auto& entry) { return paper.find_source_entry(entry.first).is_ocr; };
    if (std::ranges::none_of(words, &SourceMapEntry::is_ocr) &&
        std::ranges::none_of(result.roles_by_offset, is_ocr_number))
      continue;
    result.is_ocr = true;
    withdraw_inconsistency(result, "But it was read from an image, and may be misread.");
  }
}

// Returns whether `scan` has a result, a number with a statistical name, or a number in a table cell.
bool has_result_numbers(const PaperScan& scan) {
  const auto has_numbers = [](const GridRow& row) {
    return std::ranges::any_of(row.cells, [](const GridCell& cell) { return !cell.numbers.empty(); });
  };
  return !scan.results.empty() ||
         !std::ranges::all_of(scan.statistic_numbers, &StatisticNumber::is_threshold) ||
         std::ranges::any_of(scan.tables,
                             [&](const Grid& grid) { return std::ranges::any_of(grid.rows, has_numbers); });
}

void add_gaps(Paper& paper, bool has_results) {
  static const auto unmapped_relation =
      Regex::compile_jit(R"([,;(] ?[pP] (?:[5,]|[^\x00-\x7f≈≪≫¼]) 0?\.\d\d)");
  if (const auto example = unmapped_relation.search(paper.text))
    paper.summary.gaps.push_back(
        fmt::format("a font has no Unicode mapping for relation symbols, as in `{}`", example->substr(1)));
  if (paper.has_images && !has_results)
    paper.summary.gaps.emplace_back("its text has no results, and its images may have some");
}

}  // namespace

void check_sentence_statistics(const Paper& paper, std::span<Statistic> results,
                               std::span<const Statistic> scanned_results) {
  const auto add_sentences = [&](std::span<const Statistic> statistics) {
    std::vector<SentenceResult> located;
    for (const Statistic& statistic : statistics)
      located.push_back(
          {statistic, paper.expand_to_sentence({statistic.location.start, statistic.location.end})});
    return located;
  };
  auto scanned = add_sentences(scanned_results);
  std::erase_if(scanned, [](const SentenceResult& result) { return result.statistic.table.has_value(); });
  const Caveats global_caveats =
      find_global_caveats(paper, TextRegions(paper, {}), {0, paper.text.size()}, scanned);
  auto proposed = add_sentences(results);
  for (std::size_t i = 0; i < proposed.size(); ++i) {
    check_sentence_results(paper, std::span(proposed).subspan(i, 1), global_caveats);
    results[i] = std::move(proposed[i].statistic);
  }
  mark_ocr_results(paper, results);
}

PaperScan scan_paper(Paper& paper) {
  if (paper.summary.unreadable_reason) return {};
  PaperScan scan{.tables = read_grids(paper)};
  remove_bibliography_grids(paper, scan.tables);
  scan.regions = TextRegions(paper, scan.tables);
  const std::vector<TextSpan> chunks = split_into_chunks(paper.text);
  std::vector<SentenceScan> sentences(chunks.size());
  std::vector<Caveats> caveats(chunks.size());
  parallel_for(chunks.size(), [&](std::size_t i) {
    sentences[i] = scan_sentences(paper, scan.regions, chunks[i]);
    caveats[i] = find_global_caveats(paper, scan.regions, chunks[i], sentences[i].results);
  });
  const Caveats global_caveats = std::ranges::fold_left(caveats, Caveats(), merge_caveats);
  parallel_for(chunks.size(),
               [&](std::size_t i) { check_sentence_results(paper, sentences[i].results, global_caveats); });

  std::vector<Statistic> cells = extract_table_statistics(paper, scan.tables, global_caveats);
  std::vector<Statistic*> ordered;
  for (SentenceScan& chunk : sentences) {
    for (SentenceResult& result : chunk.results) ordered.push_back(&result.statistic);
    scan.statistic_numbers.append_range(chunk.numbers);
  }
  for (Statistic& cell : cells) ordered.push_back(&cell);
  std::ranges::stable_sort(ordered, {}, [](const Statistic* result) { return result->location.start; });
  scan.results.reserve(ordered.size());
  for (Statistic* result : ordered) scan.results.push_back(std::move(*result));
  mark_ocr_results(paper, scan.results);
  add_gaps(paper, has_result_numbers(scan));
  return scan;
}

}  // namespace referee::paper
