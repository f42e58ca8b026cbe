#include "paper/tables/side_captions.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "paper/tables/table_phrases.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxSideCaptionRuns = 60;
constexpr double kMaxSideCaptionWidth = 20;  // in ems

// Returns the runs of the narrow paragraph that starts at `runs[0]`, following the order of the text.
std::vector<const TextRun*> list_margin_paragraph(std::span<const TextRun> runs) {
  const TextRun& first = runs[0];
  std::vector<const TextRun*> paragraph{&first};
  for (const TextRun& run : runs.subspan(1, std::min(runs.size() - 1, kMaxSideCaptionRuns))) {
    const TextRun& last = *paragraph.back();
    const bool is_next_line = std::abs(run.left - first.left) < 0.3 * first.height && run.y > last.y &&
                              run.y - last.y < 1.6 * first.height;
    if (is_next_line || (run.line == last.line && run.left - last.right < 1.2 * first.height))
      paragraph.push_back(&run);
  }
  return paragraph;
}

// Returns whether a row with several cells is to the right of the first line of `paragraph`, and nothing but
// the paragraph is in its own column.
bool is_beside_table(std::span<const TextRun> runs, const std::vector<const TextRun*>& paragraph) {
  const TextRun& first = *paragraph[0];
  const double right = std::ranges::max(paragraph, {}, &TextRun::right)->right;
  if (right - first.left > kMaxSideCaptionWidth * first.height) return false;
  std::size_t cell_count = 0;
  for (const TextRun& run : runs.first(std::min(runs.size(), 2 * kMaxSideCaptionRuns))) {
    if (std::ranges::contains(paragraph, &run) || run.y < first.y - first.height ||
        run.y > paragraph.back()->y + first.height)
      continue;
    if (run.left < right && run.right > first.left) return false;
    cell_count += run.left > right && run.y < first.y + (1.1 * first.height) && run.words.size() < 7 ? 1 : 0;
  }
  return cell_count > 1;
}

}  // namespace

std::vector<SideCaption> extract_side_captions(const Paper& paper, RunPage& page) {
  std::vector<SideCaption> captions;
  std::set<std::size_t> extracted_offsets;
  for (std::size_t index = 0; index < page.runs.size() && !page.is_aligned_text; ++index) {
    const auto runs = std::span<const TextRun>(page.runs).subspan(index);
    if (!parse_table_name(paper[runs[0].span])) continue;
    const auto paragraph = list_margin_paragraph(runs);
    if (paragraph.size() < 3 || !is_beside_table(runs, paragraph)) continue;
    SideCaption& caption = captions.emplace_back(runs[0].y);
    for (const TextRun* run : paragraph) {
      caption.lines.push_back(run->span);
      extracted_offsets.insert(run->span.start);
    }
  }
  std::erase_if(page.runs, [&](const TextRun& run) { return extracted_offsets.contains(run.span.start); });
  return captions;
}

}  // namespace referee::paper
