// Splits Markdown tables into cells: pipe tables, and pandoc's grid, simple and multiline tables.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace referee::paper {

struct MarkdownCell {
  // The zero-based line within the table, and the cell's inline Markdown on that line.
  std::vector<std::pair<std::size_t, std::string_view>> lines;
  std::size_t column_count = 1;
  bool continues_above = false;
};

struct MarkdownRow {
  std::vector<MarkdownCell> cells;
  bool is_heading = false;
};

struct MarkdownTable {
  std::vector<MarkdownRow> rows;
  std::size_t byte_count = 0;  // of its source
};

// Returns the table that starts at the first line of `source`, if any. Simple and multiline tables, which
// resemble plain text, are recognized only with `allows_dashed_tables`.
std::optional<MarkdownTable> parse_markdown_table(std::string_view source, bool allows_dashed_tables);
// Returns the trimmed cells of one row of a pipe table.
std::vector<std::string_view> split_pipe_row(std::string_view line);

}  // namespace referee::paper
