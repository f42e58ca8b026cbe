#include "paper/tables/run_rows.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "paper/tables/table_phrases.hpp"

namespace referee::paper {
namespace {

constexpr double kMaxRowOffset = 0.45;  // in ems
constexpr std::size_t kMinProseWords = 7;
constexpr std::size_t kMaxRowTextBytes = 200;

RunRowKind classify_run_row(const RunRow& row, const TableBounds& bounds) {
  if (row.number_count > 2) return RunRowKind::other;
  if (parse_table_name(row.text)) return RunRowKind::table_caption;
  if (is_figure_caption(row.text)) return RunRowKind::figure_caption;
  if (is_note_start(row.text) && (row.number_count == 0 || row.max_gap < 2)) return RunRowKind::note;
  std::size_t word_count = 0;
  for (const TextRun* run : row.runs) word_count += run->is_numeric ? 0 : run->words.size();
  const bool is_full_width = row.get_left() < bounds.left + (3 * bounds.em) &&
                             row.get_right() > bounds.right - (0.3 * (bounds.right - bounds.left));
  const bool is_prose = word_count >= kMinProseWords && is_full_width && row.number_count == 0 &&
                        (row.max_gap < 1.1 || std::ranges::all_of(row.runs, &TextRun::is_prose) ||
                         word_count > 4 * row.runs.size()) &&
                        !is_panel_title(row.text);
  return is_prose ? RunRowKind::prose : RunRowKind::other;
}

void describe_run_row(const Paper& paper, const TableBounds& bounds, RunRow& row) {
  std::ranges::sort(row.runs, {}, &TextRun::left);
  row.height = (*std::ranges::max_element(row.runs, {}, [](const TextRun* run) {
                 return run->right - run->left;
               }))->height;
  const TextRun* previous = nullptr;
  for (const TextRun* run : row.runs) {
    if (previous != nullptr) row.max_gap = std::max(row.max_gap, (run->left - previous->right) / bounds.em);
    if (row.text.size() < kMaxRowTextBytes)
      row.text.append(previous == nullptr ? "" : "  ")
          .append(truncate_utf8(paper[run->span], kMaxRowTextBytes));
    row.number_count += run->is_numeric ? 1 : 0;
    previous = run;
  }
  row.kind = classify_run_row(row, bounds);
}

}  // namespace

std::vector<RunRow> list_run_rows(const Paper& paper, const RunList& sorted_runs, const TableBounds& bounds,
                                  double margin) {
  const auto overlaps_bounds = [&](const TextRun* run) {
    return run->right > bounds.left && run->left < bounds.right;
  };
  const std::span candidates(std::ranges::lower_bound(sorted_runs, bounds.top - margin, {}, &TextRun::y),
                             std::ranges::upper_bound(sorted_runs, bounds.bottom + margin, {}, &TextRun::y));
  // A caption or a heading may extend beyond the table's body.
  std::vector<std::size_t> lines;
  for (const TextRun* run : candidates) {
    if (overlaps_bounds(run)) lines.push_back(run->line);
  }
  std::ranges::sort(lines);
  const auto is_selected = [&](std::size_t line) { return std::ranges::binary_search(lines, line); };
  // Beside a narrow table, the name above a caption and the last line of a paragraph may not overlap it.
  const auto is_paragraph_part = [&](const TextRun* run) {
    if (run->y < bounds.top && is_selected(run->line + 1) && is_bare_table_name(paper[run->span]))
      return true;
    return run->right < bounds.left && (run->y < bounds.top || run->y > bounds.bottom) &&
           is_selected(run->line - 1) && run[-1].words.size() >= kMinProseWords &&
           std::abs(run->y - run[-1].y - run->height) < run->height;
  };
  std::vector<RunRow> rows;
  for (const TextRun* run : candidates) {
    if (!is_selected(run->line) && !is_paragraph_part(run)) continue;
    if (rows.empty() || run->y - rows.back().y > kMaxRowOffset * bounds.em) rows.push_back({.y = run->y});
    rows.back().runs.push_back(run);
  }
  for (RunRow& row : rows) describe_run_row(paper, bounds, row);
  return rows;
}

}  // namespace referee::paper
