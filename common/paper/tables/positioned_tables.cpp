#include "paper/tables/positioned_tables.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/base/text.hpp"
#include "paper/tables/heading_spans.hpp"
#include "paper/tables/table_phrases.hpp"
#include "paper/tables/table_regions.hpp"

namespace referee::paper {
namespace {

// Rows of headings, followed by rows of a body. The indexes are into the region's rows.
struct RowBlock {
  std::size_t first_heading = 0;
  std::size_t first_body = 0;
  std::size_t end = 0;
};

// Returns whether `layout` has no caption and so few of its cells are filled that it is probably a chart.
bool is_scattered(const TableLayout& layout) {
  std::size_t cell_count = 0;
  std::size_t column_count = 0;
  for (const LayoutRow& row : layout.rows) {
    cell_count += row.cells.size();
    for (const LayoutCell& cell : row.cells) column_count = std::max(column_count, cell.column + 1);
  }
  return layout.caption.empty() && 10 * cell_count < 3 * column_count * layout.rows.size();
}

class RegionConverter {
 public:
  RegionConverter(const Paper& paper, const TableRegion& region) : paper_(paper), region_(region) {
    for (const RunRow& row : region.rows)
      rows_.push_back(row.runs | std::views::transform([](const TextRun* run) { return *run; }) |
                      std::ranges::to<RunCells>());
  }

  // Appends one layout, or several if the region's panels have different columns.
  void append_layouts(std::vector<TableLayout>& layouts) && {
    const std::vector<RowBlock> blocks = split_blocks();
    std::size_t group_start = 0;
    std::size_t group_column_count = 0;
    double label_left = 0;
    for (std::size_t index = 0; index < blocks.size() && blocks.size() > 1; ++index) {
      const auto columns = infer_block_columns({&blocks[index], 1});
      const std::size_t column_count = columns.size();
      const bool is_shifted =
          std::abs(std::exchange(label_left, columns[0].left) - columns[0].left) > 4 * region_.bounds.em;
      const auto headings = std::span(rows_).subspan(blocks[index].first_heading,
                                                     blocks[index].first_body - blocks[index].first_heading);
      const bool has_column_headings = std::ranges::any_of(
          headings, [&](const RunCells& row) { return row.size() > 1 && 2 * row.size() >= column_count; });
      if (index > 0 && (has_column_headings || is_shifted) && column_count != group_column_count) {
        layouts.push_back(make_layout(std::span(blocks).subspan(group_start, index - group_start)));
        group_start = index;
        group_column_count = 0;
      }
      group_column_count = std::max(group_column_count, column_count);
    }
    layouts.push_back(make_layout(std::span(blocks).subspan(group_start)));
  }

 private:
  [[nodiscard]] bool is_in_label_columns(const TextRun& run) const {
    const TableBounds& bounds = region_.bounds;
    return run.left < bounds.left + (2 * bounds.em) || run.right < bounds.data_left - (3 * bounds.em);
  }

  // Returns whether `row` has numbers other than the column numbers, years and sample sizes of headings.
  [[nodiscard]] bool has_values(const RunCells& row) const {
    std::size_t value_count = 0;
    std::size_t text_count = 0;
    const bool has_label = is_in_label_columns(row[0]) && !row[0].is_numeric;
    const auto cells = std::span(row).subspan(has_label ? 1 : 0);
    for (const TextRun& run : cells) {
      const std::string_view text = paper_[run.span];
      const bool is_value = run.is_numeric && !is_column_number_text(text) && !is_year_text(text) &&
                            !text.contains('=') &&
                            (!std::ranges::any_of(text, is_letter) || text.contains('.'));
      value_count += is_value ? 1 : 0;
      text_count += !run.is_numeric && std::ranges::any_of(text, is_letter) ? 1 : 0;
    }
    return value_count > 0 && (value_count >= text_count || (has_label && &row != rows_.data()));
  }

  [[nodiscard]] std::vector<RowBlock> split_blocks() const {
    std::vector<RowBlock> blocks(1);
    std::size_t run_start = 0;  // of the current run of rows without values
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      if (!has_values(rows_[index])) continue;

      std::size_t first = run_start;
      while (run_start > 0 && first < index && !starts_headings(first)) ++first;
      if (run_start > 0 && first < index) {
        blocks.back().end = first;
        blocks.push_back({first, index});
      }
      if (run_start == 0) blocks[0].first_body = index;
      run_start = index + 1;
    }
    blocks.back().end = rows_.size();
    return blocks;
  }

  // Returns whether the row at `index`, which is below a row of values, starts the headings of a panel.
  [[nodiscard]] bool starts_headings(std::size_t index) const {
    const RunCells& row = rows_[index];
    const std::string_view text = paper_[row[0].span];
    const double gap = (region_.rows[index].y - region_.rows[index - 1].y) / region_.bounds.em;
    if (is_panel_title(text) || gap > 3) return true;
    if (is_in_label_columns(row[0]))
      return row.size() > 1 && paper_[row.back().span] == paper_[rows_[0].back().span];
    const bool continues_cell =
        gap < 1.7 && (text[0] >= 'a' || text[0] == '(') && !is_column_number_text(text);
    return !continues_cell;
  }

  // Uses the rows of the body that have numbers or several runs.
  std::vector<ColumnExtent> infer_block_columns(std::span<const RowBlock> blocks) {
    std::vector<std::size_t> indexes;
    for (const RowBlock& block : blocks) {
      for (std::size_t index = block.first_body; index < block.end; ++index) {
        if (rows_[index].size() > 1 || rows_[index][0].is_numeric) indexes.push_back(index);
      }
    }
    const auto headings =
        std::span(rows_).subspan(blocks[0].first_heading, blocks[0].first_body - blocks[0].first_heading);
    std::vector<RunCells> selected;
    selected.reserve(indexes.size());
    for (const std::size_t index : indexes) selected.push_back(std::move(rows_[index]));
    std::vector<ColumnExtent> columns = infer_columns(paper_, selected, headings, region_.bounds.em);
    for (auto [index, row] : std::views::zip(indexes, selected)) rows_[index] = std::move(row);
    // Labels may all be on rows of their own.
    const TableBounds& bounds = region_.bounds;
    if (columns.empty() || (columns[0].number_count > 0 && columns[0].left > bounds.left + (4 * bounds.em)))
      columns.insert(columns.begin(), {bounds.left, bounds.left + bounds.em, {0}});
    return columns;
  }

  [[nodiscard]] LayoutRow assign_body_row(const RunCells& runs, std::span<const ColumnExtent> columns) const {
    LayoutRow row{.indent = (runs[0].left - region_.bounds.left) / region_.bounds.em};
    for (const TextRun& run : runs) {
      auto [first, end] = find_columns(columns, run);
      // A number belongs to the column that it overlaps most, unless it is centered between columns.
      if (run.is_numeric && end == first + 2 &&
          3 * columns[first].measure_overlap(run) < columns[first + 1].measure_overlap(run))
        ++first;
      if (first == 0 && !run.is_numeric) end = 1;
      if (row.cells.empty() || row.cells.back().column != first) {
        row.cells.push_back({.column = first, .column_count = end - first, .lines = {run.span}});
        continue;
      }
      // Runs that are adjacent in the text are one line of the cell.
      TextSpan& previous = row.cells.back().lines.back();
      if (previous.end <= run.span.start && trim(paper_[{previous.end, run.span.start}]).empty()) {
        previous.end = run.span.end;
      } else {
        row.cells.back().lines.push_back(run.span);
      }
    }
    return row;
  }

  TableLayout make_layout(std::span<const RowBlock> blocks) {
    TableLayout layout{.caption = region_.caption, .notes = region_.notes};
    const std::vector<ColumnExtent> columns = infer_block_columns(blocks);
    for (const RowBlock& block : blocks) {
      // The label of the first group of rows is not a heading.
      std::size_t first_body = block.first_body;
      while (first_body > block.first_heading && rows_[first_body - 1].size() == 1 &&
             is_in_label_columns(rows_[first_body - 1][0]))
        --first_body;
      const auto headings = std::span(rows_).subspan(block.first_heading, first_body - block.first_heading);
      layout.rows.append_range(assign_headings(paper_, headings, columns, region_.bounds.em));
      for (const RunCells& runs : std::span(rows_).subspan(first_body, block.end - first_body))
        layout.rows.push_back(assign_body_row(runs, columns));
    }
    return layout;
  }

  const Paper& paper_;
  const TableRegion& region_;
  std::vector<RunCells> rows_;
};

}  // namespace

std::vector<TableLayout> list_positioned_tables(const Paper& paper, std::span<const TextSpan> excluded) {
  std::vector<TableLayout> layouts;
  for (RunPage& page : list_run_pages(paper, excluded)) {
    for (const TableRegion& region : find_table_regions(paper, page))
      RegionConverter(paper, region).append_layouts(layouts);
  }
  std::erase_if(layouts, is_scattered);
  return layouts;
}

}  // namespace referee::paper
