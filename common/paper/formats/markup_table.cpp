#include "paper/formats/markup_table.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/text.hpp"

namespace referee::paper {
namespace {

bool is_blank_cell(const MarkupCell& cell) { return cell.lines.empty(); }

// Rewrites `spans_upward` and `continues_above` as the `row_count` of the topmost cell.
void convert_to_downward_spans(std::vector<MarkupRow>& rows) {
  struct CellAbove {
    std::size_t row_index = 0;
    MarkupCell* cell = nullptr;
  };
  std::map<std::size_t, CellAbove> last_cell_by_column;
  for (std::size_t row_index = 0; row_index < rows.size(); ++row_index) {
    for (MarkupCell& cell : rows[row_index].cells) {
      CellAbove& above = last_cell_by_column[cell.column];
      if (cell.continues_above && above.cell != nullptr) {
        above.cell->row_count = row_index - above.row_index + 1;
        cell.lines.clear();
      } else {
        above = {row_index, &cell};
      }
    }
  }
  for (std::size_t row_index = 0; row_index < rows.size(); ++row_index) {
    for (MarkupCell& cell : rows[row_index].cells) {
      if (!std::exchange(cell.spans_upward, false)) continue;
      const std::size_t row_count = std::min(std::exchange(cell.row_count, 1), row_index + 1);
      auto& top_cells = rows[row_index + 1 - row_count].cells;
      const auto top = std::ranges::lower_bound(top_cells, cell.column, {}, &MarkupCell::column);
      if (top == top_cells.end() || top->column != cell.column || !is_blank_cell(*top)) continue;
      std::swap(top->lines, cell.lines);
      top->row_count = row_count;
    }
  }
}

// Ends each span before the next cell to its right or below it, and at the edges of the table.
void clip_spans(std::vector<MarkupRow>& rows, std::size_t column_count) {
  std::vector<std::size_t> next_used_row(column_count, rows.size());
  for (std::size_t row_index = rows.size(); row_index-- > 0;) {
    auto& cells = rows[row_index].cells;
    for (std::size_t index = 0; index < cells.size(); ++index) {
      MarkupCell& cell = cells[index];
      const std::size_t end_column = index + 1 < cells.size() ? cells[index + 1].column : column_count;
      cell.column_count = std::min(cell.column_count, end_column - cell.column);
      for (std::size_t& next_row : std::span(next_used_row).subspan(cell.column, cell.column_count))
        cell.row_count = std::min(cell.row_count, std::exchange(next_row, row_index) - row_index);
    }
  }
}

void remove_blank_rows(std::vector<MarkupRow>& rows) {
  std::vector<std::size_t> new_indexes{0};
  for (const MarkupRow& row : rows) new_indexes.push_back(new_indexes.back() + (row.cells.empty() ? 0 : 1));
  for (std::size_t row_index = 0; row_index < rows.size(); ++row_index) {
    for (MarkupCell& cell : rows[row_index].cells)
      cell.row_count =
          new_indexes[row_index + std::min(cell.row_count, rows.size() - row_index)] - new_indexes[row_index];
  }
  std::erase_if(rows, [](const MarkupRow& row) { return row.cells.empty(); });
}

}  // namespace

std::string MarkupRow::join_text() const {
  std::string text;
  for (const MarkupCell& cell : cells) {
    for (const SourceLine& line : cell.lines) text.append(text.empty() ? "" : " ").append(line.text);
  }
  return text;
}

std::size_t MarkupRow::count_nonblank_cells() const {
  return cells.size() - static_cast<std::size_t>(std::ranges::count_if(cells, is_blank_cell));
}

void MarkupRow::merge_last_cell() {
  if (cells.size() < 2) return;
  const std::size_t end_column = cells.back().column + cells.back().column_count;
  cells.pop_back();
  cells.back().column_count = end_column - cells.back().column;
}

std::size_t resolve_spans(std::vector<MarkupRow>& rows) {
  convert_to_downward_spans(rows);
  std::size_t column_count = 0;
  for (MarkupRow& row : rows) {
    std::erase_if(row.cells, is_blank_cell);
    if (!row.cells.empty()) column_count = std::max(column_count, row.cells.back().column + 1);
  }
  remove_blank_rows(rows);
  clip_spans(rows, column_count);
  return column_count;
}

void arrange_sheet(MarkupTable& table) {
  std::size_t first_column = resolve_spans(table.rows);
  for (const MarkupRow& row : table.rows) first_column = std::min(first_column, row.cells[0].column);
  for (MarkupRow& row : table.rows) {
    for (MarkupCell& cell : row.cells) cell.column -= first_column;
  }
  const auto first_full_row =
      std::ranges::find_if(table.rows, [](const MarkupRow& row) { return row.cells.back().column > 0; });
  if (first_full_row == table.rows.end()) return;
  for (MarkupRow& row : std::span(table.rows.begin(), first_full_row)) {
    if (to_lower(row.join_text()).starts_with("panel ")) break;
    row.kind = MarkupRowKind::title;
  }
}

}  // namespace referee::paper
