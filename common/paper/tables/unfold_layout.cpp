#include "paper/tables/unfold_layout.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "paper/tables/printed_rows.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxSearchedRows = 3;

// Returns the columns in which the first heading of `row` recurs, if all of its headings recur in the same
// order.
std::vector<std::size_t> find_period_starts(const Paper& paper, const LayoutRow& row) {
  const auto texts =
      row.cells |
      std::views::transform([&](const LayoutCell& cell) { return join_spans(paper, cell.lines); }) |
      std::ranges::to<std::vector>();
  for (std::size_t period = 2; 2 * period <= texts.size(); ++period) {
    if (texts.size() % period != 0 || !std::ranges::equal(texts | std::views::drop(period),
                                                          texts | std::views::take(texts.size() - period)))
      continue;
    return row.cells | std::views::stride(period) | std::views::transform(&LayoutCell::column) |
           std::ranges::to<std::vector>();
  }
  return {};
}

// Returns whether `column`, or the column after a column of ranks, has a label in most of the rows that use
// it.
bool starts_row_labels(const Paper& paper, const TableLayout& layout, std::size_t column) {
  std::map<std::size_t, std::ptrdiff_t> label_excess;
  for (const LayoutCell& cell : layout.rows | std::views::transform(&LayoutRow::cells) | std::views::join) {
    if (cell.column != column && cell.column != column + 1) continue;
    const ParsedCell parsed = parse_cell(paper.text, cell.lines, CommaRole::thousands);
    label_excess[cell.column] += parsed.numbers.empty() && parsed.word_count > 0 ? 1 : -2;
  }
  return label_excess[column] > 2 || label_excess[column + 1] > 2;
}

}  // namespace

std::vector<TableLayout> unfold_layout(const Paper& paper, TableLayout layout) {
  std::vector<std::size_t> starts;
  for (const LayoutRow& row : layout.rows | std::views::take(kMaxSearchedRows)) {
    if (starts.empty()) starts = find_period_starts(paper, row);
  }
  const auto has_labels = [&](std::size_t column) { return starts_row_labels(paper, layout, column); };
  if (starts.empty() || starts[0] > 0 || !std::ranges::all_of(starts, has_labels)) return {std::move(layout)};
  std::vector<TableLayout> parts(starts.size(), {layout.name, layout.caption, layout.notes});
  for (LayoutRow& row : layout.rows) {
    for (TableLayout& part : parts) part.rows.push_back({.is_heading = row.is_heading});
    for (LayoutCell& cell : row.cells) {
      const auto part_index = std::ranges::upper_bound(starts, cell.column) - starts.begin() - 1;
      parts[part_index].rows.back().cells.push_back(std::move(cell));
    }
  }
  return parts;
}

}  // namespace referee::paper
