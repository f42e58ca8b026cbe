#include "paper/formats/table_builder.hpp"

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxTableDepth = 20;
constexpr std::size_t kMaxColumnSpan = 256;
constexpr std::size_t kMaxRowSpan = 65'534;  // as in HTML
constexpr double kSpaceWidthEms = 0.5;

// Returns whether `table` is more than a way to stack the lines of one cell.
bool has_number_grid(const MarkupTable& table) {
  const auto has_digit = [](const MarkupRow& row) { return std::ranges::any_of(row.join_text(), is_digit); };
  const auto has_nested_table = [](const MarkupRow& row) { return !row.nested_tables.empty(); };
  const auto has_columns = [](const MarkupRow& row) { return row.count_nonblank_cells() > 1; };
  return std::ranges::any_of(table.rows, has_nested_table) ||
         (std::ranges::count_if(table.rows, has_columns) > 1 && std::ranges::any_of(table.rows, has_digit));
}

}  // namespace

void TableBuilder::begin_table(SpannedCells spanned_cells) {
  if (open_tables_.size() == kMaxTableDepth)
    throw make_input_error(
        "paper.too_large",
        fmt::format("the tables of {} are nested more than {} deep", paper_.summary.name, kMaxTableDepth),
        "check that each table is closed, or give the PDF instead");
  if (!is_in_table() && !is_capturing()) paper_.end_paragraph();
  open_tables_.push_back({.spanned_cells = spanned_cells, .text_offset = paper_.text.size()});
}

void TableBuilder::end_table() {
  end_row();
  MarkupTable table = std::move(get_table());
  open_tables_.pop_back();
  if (is_capturing() || (is_in_table() && !has_number_grid(table))) return append_as_text(table);
  if (is_in_table()) return get_row().nested_tables.push_back(std::move(table));
  writer_.write_table(std::move(table));
}

void TableBuilder::append_as_text(const MarkupTable& table) {
  const auto append_lines = [&](const std::vector<SourceLine>& lines, char separator) {
    for (const SourceLine& line : lines) {
      paper_.add_source_entry({.file_index = line.file_index, .page_or_line = line.line});
      paper_.text.append(line.text) += separator;
    }
  };
  append_lines(table.caption, '\n');
  for (const MarkupRow& row : table.rows) {
    for (const MarkupCell& cell : row.cells) append_lines(cell.lines, row.cells.size() == 1 ? '\n' : ' ');
    paper_.end_line();
  }
}

std::string_view TableBuilder::get_cell_text() const {
  return std::string_view(paper_.text).substr(open_tables_.back().text_offset);
}

void TableBuilder::end_cell() {
  OpenTable& open = open_tables_.back();
  const std::string_view text = get_cell_text();
  if (const auto space_count = text.find_first_not_of(' ');
      open.row.cells.empty() && space_count != std::string_view::npos)
    open.row.indent += kSpaceWidthEms * static_cast<double>(space_count);
  MarkupCell cell = std::exchange(open.cell, {});
  cell.lines = take_lines(open.text_offset);
  cell.column_count = std::clamp<std::size_t>(cell.column_count, 1, kMaxColumnSpan);
  cell.row_count = std::clamp<std::size_t>(cell.row_count, 1, kMaxRowSpan);
  cell.column = std::max(cell.column, open.next_column);
  if (open.spanned_cells == SpannedCells::omitted) {
    const std::size_t row_index = open.table.rows.size();
    auto& end_rows = open.span_end_rows;
    while (cell.column < end_rows.size() && end_rows[cell.column] > row_index) ++cell.column;
    end_rows.resize(std::max(end_rows.size(), cell.column + cell.column_count));
    std::ranges::fill(std::span(end_rows).subspan(cell.column, cell.column_count),
                      row_index + cell.row_count);
  }
  writer_.count_cells(cell.column + cell.column_count - open.next_column);
  open.next_column = cell.column + cell.column_count;
  open.row.cells.push_back(std::move(cell));
}

void TableBuilder::end_row() {
  OpenTable& open = open_tables_.back();
  if (!trim(get_cell_text()).empty()) end_cell();
  take_lines(open.text_offset);
  writer_.count_cells(open.row.cells.empty() ? 1 : 0);
  open.table.rows.push_back(std::exchange(open.row, {}));
  open.cell = {};
  open.next_column = 0;
}

void TableBuilder::add_indent(double ems) {
  constexpr std::size_t kMaxLeadingSpaces = 100;
  if (is_in_table() && get_row().cells.empty() && get_cell_text().size() <= kMaxLeadingSpaces &&
      trim(get_cell_text()).empty())
    get_row().indent = std::clamp(get_row().indent + ems, 0.0, 100.0);
}

std::vector<SourceLine> TableBuilder::capture_text(const std::function<void()>& read) {
  const std::size_t offset = paper_.text.size();
  ++capture_depth_;
  read();
  --capture_depth_;
  return take_lines(offset);
}

std::vector<SourceLine> TableBuilder::take_lines(std::size_t offset) {
  std::vector<SourceLine> lines;
  for (const std::string_view line : split(std::string_view(paper_.text).substr(offset), '\n')) {
    const std::string_view text = trim(line);
    if (text.empty() || paper_.source_map.empty()) continue;
    const SourceMapEntry& entry = paper_.find_source_entry(paper_.get_span(text).start);
    lines.push_back({collapse_whitespace(text), entry.file_index, entry.page_or_line});
  }
  paper_.text.resize(offset);
  // The last entry is retained, because it is also the position of the text that follows.
  if (!paper_.source_map.empty() && paper_.source_map.back().offset > offset)
    paper_.add_source_entry(paper_.source_map.back());
  return lines;
}

}  // namespace referee::paper
