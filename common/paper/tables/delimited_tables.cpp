#include "paper/tables/delimited_tables.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/text.hpp"
#include "paper/tables/table_phrases.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxContextBytes = 6000;
constexpr std::size_t kMaxTabColumns = 500;

LayoutRow split_at_tabs(const Paper& paper, std::string_view line) {
  LayoutRow row;
  for (const auto& [cell, column] :
       std::views::zip(split(line, '\t'), std::views::iota(0UZ, kMaxTabColumns))) {
    if (!trim(cell).empty()) row.cells.push_back({.column = column, .lines = {paper.get_span(cell)}});
  }
  return row;
}

// Appends a layout for each run of tab-separated lines in `range`.
void add_tab_separated_tables(const Paper& paper, TextSpan range, std::vector<TableLayout>& layouts) {
  if (range.start >= range.end || !paper[range].contains('\t')) return;
  TableLayout layout;
  const auto end_table = [&] {
    const auto has_cells = [](const LayoutRow& row) { return row.cells.size() > 1; };
    if (std::ranges::count_if(layout.rows, has_cells) > 1) layouts.push_back(std::move(layout));
    layout = {};
  };
  const auto lines = split(paper[range], '\n');
  for (const auto& [line, index] : std::views::zip(lines, std::views::iota(0UZ))) {
    // A short line between two rows is a row with only a label.
    const bool is_inner_line = !layout.rows.empty() && line.size() < 80 && index + 1 < lines.size() &&
                               lines[index + 1].contains('\t') && !line.empty() && !parse_table_name(line);
    if (!line.contains('\t') && !is_inner_line) {
      end_table();
    } else if (line.find_first_not_of(" \t-=_+:|") != std::string_view::npos) {
      layout.rows.push_back(split_at_tabs(paper, line));
    }
  }
  end_table();
}

// Returns the paragraphs in `range`. A line that starts a caption starts a paragraph.
std::vector<TextSpan> split_paragraphs(const Paper& paper, TextSpan range) {
  std::vector<TextSpan> paragraphs;
  bool is_paragraph_open = false;
  for (const std::string_view line : split(paper[range], '\n')) {
    const std::string_view text = trim(line);
    const bool is_blank = text.find_first_not_of(" \t-=_+:|") == std::string_view::npos;
    if (!is_blank && (!is_paragraph_open || parse_table_name(text)))
      paragraphs.push_back(paper.get_span(text));
    if (!is_blank) paragraphs.back().end = paper.get_span(text).end;
    is_paragraph_open = !is_blank;
  }
  return paragraphs;
}

// Returns whether `text` is a caption, including one without a number as Pandoc writes it.
bool is_caption_paragraph(std::string_view text) {
  return parse_table_name(text) || text.starts_with("Table: ") || text.starts_with(": ");
}

// `before` is the text between the previous table's notes and this table.
void find_caption_above(const Paper& paper, TextSpan before, TableLayout& layout) {
  before.start = std::max(before.start, before.end - std::min(before.end, kMaxContextBytes));
  const auto paragraphs = split_paragraphs(paper, before);
  // The title and a description may be paragraphs of their own.
  for (std::size_t count = 1; count <= std::min(paragraphs.size(), 3UZ); ++count) {
    const auto caption = std::span(paragraphs).last(count);
    if (is_caption_paragraph(paper[caption[0]])) return layout.caption.assign_range(caption);
  }
}

// Searches `after`, the text up to the next table, and returns the end of the paragraphs that it used.
std::size_t find_text_below(const Paper& paper, TextSpan after, bool is_last, TableLayout& layout) {
  const bool is_truncated = after.end - after.start > kMaxContextBytes;
  const auto paragraphs =
      split_paragraphs(paper, {after.start, std::min(after.end, after.start + kMaxContextBytes)});
  const bool had_notes = !layout.notes.empty();
  std::size_t used_end = after.start;
  for (const auto& [paragraph, index] : std::views::zip(paragraphs, std::views::iota(0UZ))) {
    const std::string_view text = paper[paragraph];
    const bool explains_brackets = text.contains(" in parenthes") || text.contains(" in bracket");
    if (is_caption_paragraph(text)) {
      // A caption directly above the next table is that table's, unless it also touches this one.
      const bool touches_next = !is_last && !is_truncated && index + 1 == paragraphs.size();
      if (!layout.caption.empty() || (touches_next && index > 0)) break;
      layout.caption = {paragraph};
    } else if (!had_notes && (is_note_start(text) || (index == 0 && explains_brackets))) {
      layout.notes.push_back(paragraph);
    } else {
      break;
    }
    used_end = paragraph.end;
  }
  return used_end;
}

// Returns the range of the cells, the caption and the notes of `layout`.
TextSpan measure_with_context(const TableLayout& layout) {
  TextSpan range = measure_layout(layout);
  for (const auto* spans : {&layout.caption, &layout.notes}) {
    for (const TextSpan span : *spans)
      range = {std::min(range.start, span.start), std::max(range.end, span.end)};
  }
  return range;
}

}  // namespace

TextSpan measure_layout(const TableLayout& layout) {
  std::optional<TextSpan> range;
  for (const LayoutRow& row : layout.rows) {
    for (const TextSpan line : row.cells | std::views::transform(&LayoutCell::lines) | std::views::join) {
      if (line.start == line.end) continue;
      range = range ? TextSpan{std::min(range->start, line.start), std::max(range->end, line.end)} : line;
    }
  }
  return range.value_or(TextSpan{});
}

std::vector<TableLayout> list_delimited_tables(const Paper& paper) {
  std::vector<TableLayout> layouts;
  std::size_t offset = 0;
  for (const TableLayout& layout : paper.marked_tables) {
    const TextSpan range = measure_layout(layout);
    if (trim(paper[range]).empty()) continue;
    add_tab_separated_tables(paper, {offset, paper.text.rfind('\n', range.start) + 1}, layouts);
    layouts.push_back(layout);
    offset = std::max(offset, std::min(paper.text.find('\n', range.end), paper.text.size()));
  }
  add_tab_separated_tables(paper, {offset, paper.text.size()}, layouts);

  offset = 0;
  for (std::size_t index = 0; index < layouts.size(); ++index) {
    TableLayout& layout = layouts[index];
    const TextSpan range = measure_with_context(layout);
    if (layout.caption.empty() && offset < range.start)
      find_caption_above(paper, {offset, range.start}, layout);
    const bool is_last = index + 1 == layouts.size();
    const std::size_t next_start =
        is_last ? paper.text.size() : measure_with_context(layouts[index + 1]).start;
    offset =
        range.end < next_start ? find_text_below(paper, {range.end, next_start}, is_last, layout) : range.end;
  }
  return layouts;
}

}  // namespace referee::paper
