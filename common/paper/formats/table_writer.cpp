#include "paper/formats/table_writer.hpp"

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {
namespace {

// A cell counts once when it is read, and once more in its table's rectangle, where blank cells count too.
constexpr std::size_t kMaxCountedCells = 2'000'000;

bool is_numbered_title_row(const MarkupRow& row) {
  static const Regex title(R"((?i)^(?:(?:supplementary|supplemental|appendix|online) )*table [A-Z]?\.?\d)");
  return row.count_nonblank_cells() == 1 && title.match(row.join_text());
}

bool is_title_row(const MarkupRow& row) {
  return (row.kind == MarkupRowKind::title && row.cells.size() == 1) || is_numbered_title_row(row);
}

// Only the last rows of a table are tested.
bool is_note_row(const MarkupRow& row) {
  static const Regex note_start(
      R"((?i)^(?:(?:notes?|sources?) ?[:.]|signif\S* (?:codes|levels)|\^?[*+†]+ ?p ?<))");
  static const Regex prose(R"(\p{L}{2,}.*? .+? \S|\p{L} ?<)");
  const std::string text = row.join_text();
  if (note_start.match(text)) return true;
  if (row.cells.size() > 1 || row.cells[0].column > 0) return false;
  return row.kind == MarkupRowKind::footer || prose.search(text.substr(0, 200)) ||
         (row.cells[0].column_count > 1 && std::ranges::any_of(text, is_letter));
}

bool has_multiple_cells(const MarkupRow& row) { return row.count_nonblank_cells() > 1; }

}  // namespace

void TableWriter::count_cells(std::size_t cell_count) {
  cell_count_ += cell_count;
  if (cell_count_ > kMaxCountedCells)
    throw make_input_error(
        "paper.too_large",
        fmt::format("the tables of {} have more than {} cells", paper_.summary.name, kMaxCountedCells / 2),
        "check that it is a paper or a table of results, and not a data file");
}

TextSpan TableWriter::write_line(const SourceLine& line) {
  paper_.add_source_entry({.file_index = line.file_index, .page_or_line = line.line});
  paper_.text += line.text;
  return {paper_.text.size() - line.text.size(), paper_.text.size()};
}

TextSpan TableWriter::write_paragraph(const MarkupRow& row) {
  paper_.end_paragraph();
  const std::size_t start = paper_.text.size();
  for (const MarkupCell& cell : row.cells) {
    for (const SourceLine& line : cell.lines) {
      if (paper_.text.size() > start) paper_.text += ' ';
      write_line(line);
    }
  }
  const TextSpan span{start, paper_.text.size()};
  paper_.end_paragraph();
  return span;
}

LayoutRow TableWriter::write_row(const MarkupRow& row) {
  LayoutRow layout{.is_heading = row.kind == MarkupRowKind::heading, .indent = row.indent};
  const SourceLine& first_line = row.cells[0].lines[0];
  paper_.add_source_entry({.file_index = first_line.file_index, .page_or_line = first_line.line});
  std::size_t column = 0;
  for (const MarkupCell& cell : row.cells) {
    paper_.text.append(cell.column - std::exchange(column, cell.column), '\t');
    layout.cells.push_back(
        {.column = cell.column, .column_count = cell.column_count, .row_count = cell.row_count});
    for (const SourceLine& line : cell.lines) {
      if (!layout.cells.back().lines.empty()) paper_.text += ' ';
      layout.cells.back().lines.push_back(write_line(line));
    }
  }
  paper_.text += '\n';
  return layout;
}

void TableWriter::write_single_table(MarkupTable table) {
  const std::size_t column_count = resolve_spans(table.rows);
  count_cells(column_count * table.rows.size());
  TableLayout layout{.name = std::move(table.name)};
  if (!table.caption.empty())
    layout.caption.push_back(write_paragraph({.cells = {{.lines = std::move(table.caption)}}}));
  std::span<MarkupRow> rows(table.rows);
  for (; !rows.empty() && is_title_row(rows.front()); rows = rows.subspan(1))
    layout.caption.push_back(write_paragraph(rows.front()));
  std::size_t row_count = rows.size();
  while (row_count > 1 && is_note_row(rows[row_count - 1])) --row_count;
  const auto body = rows.first(row_count);
  const bool has_only_headings =
      std::ranges::all_of(body, [](const MarkupRow& row) { return row.kind == MarkupRowKind::heading; });
  paper_.end_paragraph();
  for (MarkupRow& row : body) {
    if (has_only_headings) row.kind = MarkupRowKind::body;
    for (MarkupCell& cell : row.cells)
      cell.row_count = std::min(cell.row_count, row_count - layout.rows.size());
    layout.rows.push_back(write_row(row));
  }
  paper_.end_paragraph();
  for (const MarkupRow& row : rows.subspan(row_count)) layout.notes.push_back(write_paragraph(row));
  if (!layout.rows.empty()) paper_.marked_tables.push_back(std::move(layout));
}

void TableWriter::write_table(MarkupTable table) {
  const bool is_page_layout =
      std::ranges::any_of(table.rows, [](const MarkupRow& row) { return !row.nested_tables.empty(); }) &&
      std::ranges::none_of(table.rows, has_multiple_cells);
  MarkupTable part{.name = table.name, .caption = std::move(table.caption)};
  const auto write_part = [&] { write_single_table(std::exchange(part, {.name = table.name})); };
  bool has_body = false;
  for (MarkupRow& row : table.rows) {
    if (has_body && is_numbered_title_row(row)) {
      write_part();
      has_body = false;
    }
    has_body = has_body || has_multiple_cells(row);
    std::vector<MarkupTable> nested_tables = std::move(row.nested_tables);
    if (is_page_layout) {
      write_part();
      write_paragraph(row);
    } else {
      part.rows.push_back(std::move(row));
    }
    if (!nested_tables.empty()) write_part();
    for (MarkupTable& nested_table : nested_tables) write_table(std::move(nested_table));
  }
  write_part();
}

}  // namespace referee::paper
