// The table commands and environments of LaTeX: rows, spans, rules, longtable's heads, and tabularray's
// spans.
#pragma once

#include <map>

#include "paper/formats/latex_source.hpp"
#include "paper/formats/table_builder.hpp"

namespace referee::paper {

// Each `brace_depth` is the number of groups and environments that are open at the call.
class LatexTables {
 public:
  explicit LatexTables(TableBuilder& builder) : builder_(builder) {}

  // `specification` is tabularray's inner specification, or empty.
  void begin_table(int brace_depth, std::string_view specification);
  void end_table();
  [[nodiscard]] bool is_in_table() const { return !open_tables_.empty(); }
  // Returns whether `&` and `\\` end a cell and a row of the innermost table.
  [[nodiscard]] bool is_in_row(int brace_depth) const;
  void end_cell();
  void end_row();
  // Processes a command that sets a span, an indent or the role of rows, and consumes its arguments other
  // than the cell's text. Returns false for any other command.
  bool process_command(LatexSource& source, std::string_view name);

 private:
  struct OpenTable {
    int brace_depth = 0;
    std::map<std::pair<std::size_t, std::size_t>, std::string> span_options;  // by one-based row and column
    std::string cell_options;  // of the current cell's \SetCell
    bool has_top_rule = false;
    bool has_first_head = false;
    std::size_t section_start = 0;  // the first row after the last \endhead or similar command
    std::vector<MarkupRow> footer_rows;
  };

  void apply_span_options(std::string_view options);
  void set_row_span(std::string_view count_text);
  void process_rule(std::string_view name);
  void end_longtable_section(std::string_view name);
  bool process_span_command(LatexSource& source, std::string_view name);

  TableBuilder& builder_;
  std::vector<OpenTable> open_tables_;
};

// Returns whether `source` is table rows without an enclosing environment, as esttab's `fragment` writes
// them.
bool is_bare_table_body(std::string_view source);

}  // namespace referee::paper
