#include "paper/tables/heading_spans.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/text.hpp"
#include "paper/tables/table_phrases.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxSpanColumns = 24;
constexpr double kMaxWrappedSpacing = 1.2;  // in ems
constexpr double kMaxMidPhraseSpacing = 1.6;

struct PositionedHeading {
  TextRun run;
  ColumnRange columns;
};

// Splits `run` where it consists of the headings of adjacent columns. A gap must be wider than a space,
// unless the words on both sides are aligned with the edges of their columns, as they are in aligned text.
void split_adjacent_headings(const Paper& paper, const TextRun& run, std::span<const ColumnExtent> columns,
                             bool is_lowest, RunCells& parts) {
  std::size_t first = 0;
  for (std::size_t index = 1; index < run.words.size(); ++index) {
    const PositionedWord& before = run.words[index - 1];
    const PositionedWord& after = run.words[index];
    const std::size_t column = find_columns(columns, before).end - 1;
    if (find_columns(columns, run.words.back()).end - 1 <= column) break;
    const double gap = (after.left - before.right) / run.height;
    const double min_gap =
        std::ranges::min(run.words | std::views::pairwise_transform(
                                         [](const auto& a, const auto& b) { return b.left - a.right; })) /
        run.height;
    const bool is_boundary = find_columns(columns, after).first > column;
    const bool is_aligned = std::abs(before.right - columns[column].right) < 0.1 * run.height ||
                            std::abs(after.left - columns[column + 1].left) < 0.1 * run.height;
    const bool is_wide = gap > 0.4 && (gap > 1.4 * min_gap || (run.words.size() == 2 && gap > 0.52));
    const bool starts_heading = (is_boundary && is_wide) || (is_lowest && is_aligned && gap > 0.4);
    if (!starts_heading) continue;
    parts.push_back(make_run(paper, run.words.subspan(first, index - first)));
    first = index;
  }
  parts.push_back(make_run(paper, run.words.subspan(first)));
}

class HeadingAssigner {
 public:
  HeadingAssigner(const Paper& paper, std::span<const RunCells> rows, std::vector<ColumnExtent> columns,
                  double em)
      : paper_(paper),
        columns_(std::move(columns)),
        em_(em),
        below_(columns_.size()),
        has_own_heading_(columns_.size()) {
    for (const TextRun& run : std::views::join(rows)) {
      const ColumnRange range = find_columns(columns_, run);
      if (range.end == range.first + 1) has_own_heading_[range.first] = true;
    }
  }

  // Must be called for each row from bottom to top.
  LayoutRow assign_row(const RunCells& runs) {
    RunCells parts;
    const bool is_lowest =
        std::ranges::none_of(below_, [](const auto& heading) { return heading.has_value(); });
    for (const TextRun& run : runs) {
      if (run.words.size() > kMaxSpanColumns) {
        parts.push_back(run);
      } else {
        split_adjacent_headings(paper_, run, columns_, is_lowest, parts);
      }
    }
    std::vector<PositionedHeading> headings;
    for (const TextRun& run : parts) headings.push_back({run, find_columns(columns_, run)});
    resolve_overlaps(headings);
    for (std::size_t index = 0; index < headings.size(); ++index) {
      const ColumnRange free{
          index == 0 ? count_label_extents() : headings[index - 1].columns.end,
          index + 1 < headings.size() ? headings[index + 1].columns.first : columns_.size()};
      if (headings[index].columns.first >= count_label_extents())
        widen_heading(headings[index], free, headings.size());
    }
    LayoutRow row;
    for (const auto& [run, range] : headings) {
      row.cells.push_back(
          {.column = range.first, .column_count = range.end - range.first, .lines = {run.span}});
      for (std::size_t column = range.first; column < range.end; ++column) below_[column] = {run, range};
      if (range.end == range.first + 1) extend_column(range.first, run);
    }
    return row;
  }

 private:
  [[nodiscard]] std::size_t count_label_extents() const {
    return columns_.size() > 1 && 2 * columns_[0].number_count < columns_[0].rows.size() ? 1 : 0;
  }

  // Extends a column to its heading, because a spanning heading is aligned with both.
  void extend_column(std::size_t index, const TextRun& run) {
    ColumnExtent& column = columns_[index];
    if (index == 0 || run.left > columns_[index - 1].right) column.left = std::min(column.left, run.left);
    if (index + 1 == columns_.size() || run.right < columns_[index + 1].left)
      column.right = std::max(column.right, run.right);
  }

  // Gives a column that two headings overlap to the one that overlaps it more.
  void resolve_overlaps(std::vector<PositionedHeading>& headings) const {
    for (PositionedHeading& heading : headings) {
      auto& [first, end] = heading.columns;
      if (first < count_label_extents() && end > first + 1 &&
          heading.run.left > columns_[first].left + (2 * em_))
        ++first;
    }
    for (auto [left, right] : std::views::pairwise(headings)) {
      const std::size_t shared = right.columns.first;
      if (left.columns.end <= shared) continue;
      const bool is_right_better =
          columns_[shared].measure_overlap(right.run) > columns_[shared].measure_overlap(left.run);
      if (left.columns.first < shared && (is_right_better || right.columns.end == shared + 1)) {
        left.columns.end = shared;
      } else if (right.columns.end > shared + 1) {
        ++right.columns.first;
      }
    }
  }

  // Returns whether `heading` is a line of the same heading as the text directly below it.
  [[nodiscard]] bool is_wrapped(const PositionedHeading& heading) const {
    const auto& lower = below_[heading.columns.first];
    if (!lower || lower->columns.end < heading.columns.end) return false;
    const std::string_view lower_text = paper_[lower->run.span];
    const bool is_aligned = std::abs(lower->run.left - heading.run.left) < 0.3 * em_ ||
                            std::abs(lower->run.get_center() - heading.run.get_center()) < 0.3 * em_ ||
                            std::abs(lower->run.right - heading.run.right) < 0.3 * em_;
    const double spacing = (lower->run.y - heading.run.y) / em_;
    const bool starts_mid_phrase = lower_text.size() > 3 && (lower_text[0] >= 'a' || lower_text[0] == '(');
    return is_aligned && !is_column_number_text(lower_text) &&
           spacing < (starts_mid_phrase ? kMaxMidPhraseSpacing : kMaxWrappedSpacing);
  }

  // Returns whether a heading that spans `range` would cut through no heading below it.
  [[nodiscard]] bool is_nested(ColumnRange range) const {
    const auto& first = below_[range.first];
    const auto& last = below_[range.end - 1];
    return (!first || first->columns.first >= range.first) && (!last || last->columns.end <= range.end);
  }

  // Widens `heading` to the most columns of `free` that it is centered above, or else to the right if it is
  // aligned to the left.
  void widen_heading(PositionedHeading& heading, ColumnRange free, std::size_t heading_count) {
    const TextRun& run = heading.run;
    if (const auto& next_line = below_[heading.columns.first]; next_line && is_wrapped(heading)) {
      heading.columns = next_line->columns;
      return;
    }
    const ColumnRange initial = heading.columns;
    // A heading cannot span a column whose own heading is higher.
    const auto is_blocked = [&](std::size_t column) { return has_own_heading_[column] && !below_[column]; };
    for (std::size_t column = free.first; column < free.end; ++column) {
      if (is_blocked(column) && column < initial.first) free.first = column + 1;
      if (is_blocked(column) && column >= initial.end) free.end = column;
    }
    const auto& lower = below_[initial.first];
    const bool is_left_aligned =
        std::abs(run.left - (lower ? lower->run.left : columns_[initial.first].left)) < 0.2 * em_;
    const double center = (columns_[initial.first].left + columns_[initial.end - 1].right) / 2;
    if (is_left_aligned && free.end > initial.end &&
        (std::abs(center - run.get_center()) > 0.2 * em_ || !lower || has_left_aligned_spans_)) {
      if (lower || heading_count > 1) heading.columns.end = free.end;
      has_left_aligned_spans_ = lower.has_value();
      return;
    }
    // A single heading near the middle spans every column.
    const double free_left = columns_[std::min(free.first, initial.first)].left;
    const double free_right = columns_[std::max(free.end, initial.end) - 1].right;
    if (heading_count == 1 &&
        std::abs(free_left + free_right - (2 * run.get_center())) < 0.2 * (free_right - free_left)) {
      heading.columns = free;
      return;
    }
    for (std::size_t first = std::max(free.first, initial.end - std::min(initial.end, kMaxSpanColumns));
         first <= std::min(initial.first + 1, initial.end); ++first) {
      for (std::size_t end = std::min(free.end, first + kMaxSpanColumns);
           end > first && end >= initial.first + 1; --end) {
        const double offset = ((columns_[first].left + columns_[end - 1].right) / 2) - run.get_center();
        const bool covers_run = first <= initial.first && end >= initial.end;
        if (!covers_run || std::abs(offset) > 1.1 * em_ || !is_nested({first, end})) continue;
        heading.columns = {first, end};
        return;
      }
    }
  }

  const Paper& paper_;
  std::vector<ColumnExtent> columns_;
  double em_;

  std::vector<std::optional<PositionedHeading>>
      below_;                          // for each column, the last heading that was assigned to it
  std::vector<bool> has_own_heading_;  // for each column, whether a heading overlaps only that column
  bool has_left_aligned_spans_ = false;
};

}  // namespace

std::vector<LayoutRow> assign_headings(const Paper& paper, std::span<const RunCells> rows,
                                       std::vector<ColumnExtent> columns, double em) {
  HeadingAssigner assigner(paper, rows, std::move(columns), em);
  std::vector<LayoutRow> layout_rows(rows.size());
  for (auto [layout_row, runs] : std::views::zip(layout_rows, rows) | std::views::reverse)
    layout_row = assigner.assign_row(runs);
  return layout_rows;
}

}  // namespace referee::paper
