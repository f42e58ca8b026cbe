#include "paper/tables/read_grids.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/base/text.hpp"
#include "paper/tables/build_grid.hpp"
#include "paper/tables/delimited_tables.hpp"
#include "paper/tables/positioned_tables.hpp"
#include "paper/tables/table_phrases.hpp"
#include "paper/tables/unfold_layout.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxCaptionOffset = 100;  // in bytes

bool has_headings(const Grid& grid) {
  return std::ranges::any_of(grid.headings, [](const auto& levels) { return !levels.empty(); });
}

// Returns whether `grid` is a further part of the table that `previous` is a part of.
bool is_same_table(const Grid& previous, const Grid& grid) {
  if (!grid.name.empty()) return grid.name == previous.name;
  if (is_continuation_notice(grid.caption) || is_continuation_notice(previous.notes)) return true;
  const auto page = grid.location.page;
  return page && grid.caption.empty() &&
         (previous.notes.empty() || (!has_headings(grid) && !is_note_start(previous.notes))) &&
         previous.location.page < page && grid.headings.size() == previous.headings.size() &&
         (!has_headings(grid) ? *page == previous.location.page.value_or(0) + 1
                              : grid.headings == previous.headings);
}

// `part` must have the columns of `target`.
void append_panels(Grid& target, Grid& part) {
  const std::size_t first_panel = target.panels.size();
  const bool continues_panel =
      part.panels[0].title.empty() &&
      (!has_headings(part) || part.panels[0].headings == target.panels.back().headings);
  const auto new_panels = std::span(part.panels).subspan(continues_panel ? 1 : 0);
  for (GridPanel& panel : new_panels) {
    if (!has_headings(part) && panel.headings == part.headings) panel.headings = target.headings;
    target.panels.push_back(std::move(panel));
  }
  for (GridRow& row : part.rows) {
    row.panel = row.panel + first_panel - (continues_panel ? 1 : 0);
    target.rows.push_back(std::move(row));
  }
}

void append_grid(Grid& target, Grid part) {
  if (!part.rows.empty()) append_panels(target, part);
  if (is_continuation_notice(target.notes) && target.notes.size() < 50) target.notes.clear();
  if (!target.notes.ends_with(part.notes))
    target.notes.append(target.notes.empty() ? "" : " ").append(part.notes);
  target.caption_spans.append_range(part.caption_spans);
  target.note_spans.append_range(part.note_spans);
  target.heading_spans.append_range(part.heading_spans);
  target.body_spans.append_range(part.body_spans);
}

// Appends `grid` to `grids`, or to the last of them if it continues that table with the same columns.
void add_grid(std::vector<Grid>& grids, Grid grid) {
  if (!grids.empty() && is_same_table(grids.back(), grid)) {
    Grid& previous = grids.back();
    const bool has_same_columns = grid.headings.size() == previous.headings.size() &&
                                  (!has_headings(grid) || grid.headings == previous.headings);
    if (grid.rows.empty() || has_same_columns) return append_grid(previous, std::move(grid));
    grid.name = previous.name;
    if (grid.caption.size() < previous.caption.size()) grid.caption = previous.caption;
  }
  if (!grid.rows.empty()) grids.push_back(std::move(grid));
}

}  // namespace

std::vector<Grid> read_grids(const Paper& paper) {
  std::vector<TableLayout> layouts = list_delimited_tables(paper);
  const auto delimited_ranges =
      layouts | std::views::transform(measure_layout) | std::ranges::to<std::vector>();
  layouts.append_range(list_positioned_tables(paper, delimited_ranges) | std::views::as_rvalue);
  std::multimap<std::size_t, TableLayout*> layouts_by_offset;
  for (TableLayout& layout : layouts)
    layouts_by_offset.emplace(layout.rows.empty() ? layout.caption.at(0).start : measure_layout(layout).start,
                              &layout);
  std::vector<Grid> grids;
  std::vector<TextSpan> separate_caption;
  for (const auto& [offset, layout] : layouts_by_offset) {
    if (layout->rows.empty() && layout->notes.empty()) {
      separate_caption = layout->caption;
      continue;
    }
    if (layout->caption.empty() && !separate_caption.empty() &&
        offset < separate_caption.back().end + kMaxCaptionOffset)
      layout->caption = std::exchange(separate_caption, {});
    for (const TableLayout& part : unfold_layout(paper, std::move(*layout)))
      add_grid(grids, build_grid(paper, part));
  }
  // The notes at the end of a table apply to all of its parts.
  for (auto [next, grid] : std::views::pairwise(grids | std::views::reverse)) {
    if (!grid.name.empty() && grid.name == next.name &&
        (grid.notes.empty() || is_continuation_notice(grid.notes)))
      grid.notes = next.notes;
  }
  for (Grid& grid : grids) {
    if (grid.name.empty()) grid.name = "Table at " + grid.location.describe();
  }
  return grids;
}

}  // namespace referee::paper
