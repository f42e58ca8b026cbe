#include "paper/formats/rtf_tables.hpp"

#include <algorithm>
#include <utility>

namespace referee::paper {
namespace {

// Returns the index of the element of `edges`, which is not empty, that is nearest to `edge`.
std::size_t find_nearest_edge(std::span<const long> edges, long edge) {
  auto next = std::ranges::lower_bound(edges, edge);
  if (next == edges.end() || (next != edges.begin() && edge - *(next - 1) < *next - edge)) --next;
  return static_cast<std::size_t>(next - edges.begin());
}

}  // namespace

bool RtfTables::process_control_word(std::string_view word, int parameter) {
  if (word == "trowd") {
    definitions_.clear();
    next_definition_ = {};
    is_heading_ = false;
    is_in_row_ = true;
  } else if (word == "trhdr") {
    is_heading_ = true;
  } else if (word == "clmrg") {
    next_definition_.continues_left = true;
  } else if (word == "clvmrg") {
    next_definition_.continues_above = true;
  } else if (word == "cellx") {
    next_definition_.right_edge = parameter;
    definitions_.push_back(std::exchange(next_definition_, {}));
  } else if (word == "cell") {
    prepare_for_text(true, 0);
    builder_.end_cell();
    is_in_row_ = true;
    has_cell_text_ = false;
  } else if (word == "row") {
    end_row();
  } else {
    return false;
  }
  return true;
}

void RtfTables::prepare_for_text(bool has_table_flag, double indent_ems) {
  if (!has_table_flag && !is_in_row_) return end_table();
  if (!builder_.is_in_table()) builder_.begin_table();
  if (!std::exchange(has_cell_text_, true)) builder_.add_indent(indent_ems);
}

void RtfTables::end_row() {
  is_in_row_ = has_cell_text_ = false;
  if (!builder_.is_in_table()) return;
  if (is_heading_) builder_.get_row().kind = MarkupRowKind::heading;
  builder_.end_row();
  const std::size_t cell_count = std::min(builder_.get_table().rows.back().cells.size(), definitions_.size());
  definitions_by_row_.emplace_back(std::from_range, std::span(definitions_).first(cell_count));
}

// The row with the most cells defines the columns. A cell of a shorter row ends at the nearest of their
// edges.
void RtfTables::end_table() {
  if (!builder_.is_in_table()) return;
  end_row();
  std::vector<long> edges;
  for (const CellDefinition& definition :
       std::ranges::max(definitions_by_row_, {}, &std::vector<CellDefinition>::size))
    edges.push_back(definition.right_edge);
  std::ranges::sort(edges);
  for (std::size_t row_index = 0; row_index < definitions_by_row_.size(); ++row_index) {
    const auto& definitions = definitions_by_row_[row_index];
    MarkupRow& row = builder_.get_table().rows[row_index];
    std::size_t column = 0;
    std::size_t index = 0;
    for (MarkupCell& cell : std::exchange(row.cells, {})) {
      const CellDefinition definition = index < definitions.size() ? definitions[index] : CellDefinition();
      const bool is_positioned = index++ < definitions.size() && definitions.size() < edges.size();
      const std::size_t last_column =
          is_positioned ? std::max(column, find_nearest_edge(edges, definition.right_edge)) : column;
      cell.column = std::exchange(column, last_column + 1);
      cell.column_count = column - cell.column;
      cell.continues_above = definition.continues_above;
      row.cells.push_back(std::move(cell));
      if (definition.continues_left) row.merge_last_cell();
    }
  }
  definitions_by_row_.clear();
  builder_.end_table();
}

}  // namespace referee::paper
