#include "paper/formats/markdown_tables.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/regex/regex.hpp"

namespace referee::paper {
namespace {

// Splits a text into lines on demand, so that a failed attempt to parse a table reads only a few of them.
class LineReader {
 public:
  explicit LineReader(std::string_view source) : source_(source) {}

  // Returns an empty line beyond the end of the text.
  std::string_view get_line(std::size_t index) { return has_line(index) ? lines_[index] : ""; }
  bool has_line(std::size_t index) {
    while (lines_.size() <= index && offset_ < source_.size()) {
      lines_.push_back(source_.substr(offset_, source_.find('\n', offset_) - offset_));
      offset_ += lines_.back().size() + 1;
    }
    return index < lines_.size();
  }
  bool is_blank(std::size_t index) { return trim(get_line(index)).empty(); }
  std::size_t measure_lines(std::size_t line_count) {
    return has_line(line_count) ? static_cast<std::size_t>(lines_[line_count].data() - source_.data())
                                : source_.size();
  }

 private:
  std::string_view source_;
  std::size_t offset_ = 0;
  std::vector<std::string_view> lines_;
};

// Returns the byte offset of each display column of `line`, followed by the line's size.
std::vector<std::size_t> map_display_columns(std::string_view line) {
  std::vector<std::size_t> offsets;
  for (std::string_view remaining = line; !remaining.empty();) {
    const std::size_t offset = line.size() - remaining.size();
    const std::int32_t code_point = take_code_point(remaining);
    offsets.insert(offsets.end(), code_point < 0x300 ? 1 : utf8proc_charwidth(code_point), offset);
  }
  offsets.push_back(line.size());
  return offsets;
}

bool consists_of(std::string_view line, std::string_view characters) {
  return line.find_first_not_of(characters) == std::string_view::npos;
}

std::optional<MarkdownTable> parse_pipe_table(LineReader& lines) {
  if (!lines.get_line(0).contains('|')) return std::nullopt;
  const std::string_view delimiter_row = lines.get_line(1);
  if (!delimiter_row.contains('-') || !consists_of(delimiter_row, "|+-: \t") || !delimiter_row.contains('|'))
    return std::nullopt;
  MarkdownTable table;
  std::size_t index = 0;
  for (; lines.get_line(index).contains('|'); ++index) {
    if (lines.get_line(index).contains("--") && consists_of(lines.get_line(index), "|+-: \t")) continue;
    if (index == 1) continue;
    MarkdownRow& row = table.rows.emplace_back(MarkdownRow{.is_heading = index == 0});
    for (const std::string_view text : split_pipe_row(trim(lines.get_line(index))))
      row.cells.push_back({.lines = {{index, text}}});
  }
  table.byte_count = lines.measure_lines(index);
  return table;
}

class GridTableParser {
 public:
  explicit GridTableParser(LineReader& lines) : lines_(lines) {}

  std::optional<MarkdownTable> parse() {
    const std::string_view top = trim(lines_.get_line(0));
    if (!top.starts_with('+') || !is_border(top) || !trim(lines_.get_line(1)).starts_with('|'))
      return std::nullopt;
    std::size_t line_count = 0;
    std::size_t border_count = 0;
    for (; trim(lines_.get_line(line_count)).find_first_of("+|") == 0; ++line_count) {
      const std::string_view line = lines_.get_line(line_count);
      if (!is_border(line)) continue;
      ++border_count;
      for (auto offset = line.find('+'); offset != std::string_view::npos;
           offset = line.find('+', offset + 1))
        boundaries_.insert(offset);
    }
    // Programs such as tabulate draw no border between body rows.
    const bool has_row_borders = border_count > 3 || line_count <= border_count + 3;
    std::size_t body_start = 0;
    for (std::size_t index = 1; index < line_count; ++index) {
      if (!is_border(lines_.get_line(index))) {
        read_line(index);
        if (!has_row_borders && (body_start > 0 || border_count < 3)) is_row_open_ = false;
        continue;
      }
      if (body_start == 0 && lines_.get_line(index).contains('=')) {
        for (MarkdownRow& row : table_.rows) row.is_heading = true;
      }
      if (body_start == 0 && (!has_row_borders || lines_.get_line(index).contains('='))) body_start = index;
      is_row_open_ = false;
      continued_columns_.clear();
    }
    table_.byte_count = lines_.measure_lines(line_count);
    return std::move(table_);
  }

 private:
  static bool is_border(std::string_view line) {
    return consists_of(trim(line), "+-=:|") && (line.contains("--") || line.contains("=="));
  }

  // A line that has a border under some cells only ends those, and the others continue in the next row.
  void read_line(std::size_t index) {
    const std::string_view line = lines_.get_line(index);
    const std::vector<std::size_t> offsets = map_display_columns(line);
    const bool has_partial_border = line.contains("+--") || line.contains("+==");
    if (!std::exchange(is_row_open_, true)) table_.rows.emplace_back();
    if (has_partial_border) continued_columns_.clear();
    std::size_t start = line.find_first_of("|+") + 1;
    std::size_t first_column = 0;
    std::size_t column = 0;
    const auto add_segment = [&](std::size_t end) {
      const std::string_view text = trim(line.substr(start, end - start));
      const bool is_border_segment = has_partial_border && !text.empty() && consists_of(text, "-=:");
      if (has_partial_border && !is_border_segment) continued_columns_.insert(first_column);
      add_text(first_column, column - first_column, {index, is_border_segment ? "" : text},
               !has_partial_border);
      start = end + 1;
      first_column = column;
    };
    for (auto boundary = std::next(boundaries_.begin());
         boundary != boundaries_.end() && *boundary + 1 < offsets.size(); ++boundary) {
      ++column;
      const std::size_t offset = offsets[*boundary];
      if (offset >= start && (line[offset] == '|' || (has_partial_border && line[offset] == '+')))
        add_segment(offset);
    }
    if (start < line.size() && !trim(line.substr(start)).empty()) {
      ++column;
      add_segment(line.ends_with('|') ? line.size() - 1 : line.size());
    }
    if (has_partial_border) is_row_open_ = false;
  }

  void add_text(std::size_t column, std::size_t column_count, std::pair<std::size_t, std::string_view> text,
                bool can_continue) {
    auto& cells = table_.rows.back().cells;
    const auto [position, is_new] = cell_indexes_.try_emplace({table_.rows.size(), column}, cells.size());
    if (is_new)
      cells.push_back({.column_count = column_count,
                       .continues_above = can_continue && continued_columns_.contains(column) &&
                                          top_cells_.contains(column)});
    if (!cells[position->second].continues_above)
      top_cells_[column] = {table_.rows.size() - 1, position->second};
    const auto [row_index, cell_index] = top_cells_[column];
    if (!text.second.empty()) table_.rows[row_index].cells[cell_index].lines.push_back(text);
  }

  LineReader& lines_;
  MarkdownTable table_;
  std::set<std::size_t> boundaries_;         // the display columns of the vertical borders
  std::set<std::size_t> continued_columns_;  // those whose cell the last border did not end
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> cell_indexes_;  // by row count and column
  std::map<std::size_t, std::pair<std::size_t, std::size_t>> top_cells_;  // the row and cell index by column
  bool is_row_open_ = false;
};

// Returns the offset of each run of dashes, or nothing unless `line` has only dashes and spaces.
std::vector<std::size_t> find_dash_runs(std::string_view line) {
  std::vector<std::size_t> starts;
  if (!consists_of(line, "- ") || !line.contains("--")) return starts;
  for (auto offset = line.find('-'); offset != std::string_view::npos;
       offset = line.find('-', line.find(' ', offset)))
    starts.push_back(offset);
  return starts;
}

// Adds each word of a line to the cell whose column has the word's centre, so that no number is cut in two.
void add_aligned_line(MarkdownRow& row, std::span<const std::size_t> column_starts, std::size_t line_index,
                      std::string_view line) {
  const std::vector<std::size_t> offsets = map_display_columns(line);
  for (const std::string_view word : split(line, ' ')) {
    if (word.empty()) continue;
    const std::size_t centre = static_cast<std::size_t>(word.data() - line.data()) + (word.size() / 2);
    const auto display_column =
        static_cast<std::size_t>(std::ranges::upper_bound(offsets, centre) - offsets.begin());
    const auto column = static_cast<std::size_t>(
        std::max<std::ptrdiff_t>(
            std::ranges::lower_bound(column_starts, display_column) - column_starts.begin(), 1) -
        1);
    row.cells.resize(std::max(row.cells.size(), column + 1));
    auto& cell_lines = row.cells[column].lines;
    if (cell_lines.empty() || cell_lines.back().first != line_index)
      cell_lines.emplace_back(line_index, word);
    cell_lines.back().second = {cell_lines.back().second.begin(), word.end()};
  }
}

// Parses a simple or a multiline table. Both have a line with one run of dashes for each column.
std::optional<MarkdownTable> parse_dashed_table(LineReader& lines) {
  constexpr std::size_t kMaxHeadingLines = 10;
  const std::size_t top_run_count = find_dash_runs(lines.get_line(0)).size();
  std::size_t ruler_index = top_run_count > 1 ? 0 : 1;
  while (top_run_count == 1 && ruler_index < kMaxHeadingLines && !lines.is_blank(ruler_index) &&
         find_dash_runs(lines.get_line(ruler_index)).empty())
    ++ruler_index;
  const std::vector<std::size_t> column_starts = find_dash_runs(lines.get_line(ruler_index));
  if (column_starts.size() < 2 || lines.is_blank(0) || lines.is_blank(ruler_index + 1)) return std::nullopt;
  std::size_t end = ruler_index + 1;
  bool is_multiline = top_run_count == 1;
  for (; lines.has_line(end) && find_dash_runs(lines.get_line(end)).empty(); ++end) {
    if (lines.is_blank(end) && top_run_count == 0) break;
    is_multiline = is_multiline || lines.is_blank(end);
  }
  if (top_run_count > 0 && !lines.has_line(end)) return std::nullopt;
  MarkdownTable table{.rows = {{.is_heading = true}},
                      .byte_count = lines.measure_lines(lines.is_blank(end) ? end : end + 1)};
  for (std::size_t index = top_run_count > 0 ? 1 : 0; index < end; ++index) {
    if (index == ruler_index || lines.is_blank(index)) continue;
    if (index == ruler_index + 1 || (index > ruler_index && (!is_multiline || lines.is_blank(index - 1))))
      table.rows.emplace_back();
    add_aligned_line(table.rows.back(), column_starts, index, lines.get_line(index));
  }
  return table;
}

}  // namespace

std::vector<std::string_view> split_pipe_row(std::string_view line) {
  static const auto cell =
      Regex::compile_jit(R"((?:^\|)?+((?:\\.|\$[^$|]*\|[^$| ]*\|[^$|]*\$|\|[tz]\||[^|])*+)(?:\||$))");
  std::vector<std::string_view> cells;
  for (const RegexMatch& match : cell.find_all(line)) cells.push_back(trim(match[1]));
  return cells;
}

std::optional<MarkdownTable> parse_markdown_table(std::string_view source, bool allows_dashed_tables) {
  const std::string_view first_line = source.substr(0, source.find('\n'));
  if (!allows_dashed_tables && !first_line.contains('|') && !first_line.contains('+')) return std::nullopt;
  LineReader lines(source);
  if (auto table = parse_pipe_table(lines)) return table;
  if (auto table = GridTableParser(lines).parse()) return table;
  return allows_dashed_tables ? parse_dashed_table(lines) : std::nullopt;
}

}  // namespace referee::paper
