// Determines what applies to an entire table: its kind, its notes, and the fit statistics printed around it.
#pragma once

#include "paper/extraction/table_notes.hpp"
#include "paper/extraction/table_rows.hpp"

namespace referee::paper {

// What the cells contain where neither the heading nor the row label says.
enum class TableKind : std::uint8_t { unknown, regression, descriptive, correlation };

// An N or R² that is printed as `label: number` or `label = number`, and is in no column.
struct LabelledNumber {
  Quantity quantity = Quantity::n;
  std::string label;
  CellNumber number;
  TextSpan line;
};

struct TableContext {
  std::string text;  // the caption, followed by the notes
  TableNotes notes;
  TableKind kind = TableKind::unknown;
  bool has_brackets = false;
  bool has_stars = false;
  bool has_constant = false;
  std::size_t fragment_count = 0;  // of cells with unbalanced brackets, a sign of wrongly inferred columns
  bool has_model_per_row = false;
  bool mentions_interval = false;          // a heading, the caption or a note mentions confidence intervals
  bool mentions_other_hypothesis = false;  // in a heading; see `has_other_hypothesis`
  std::optional<double> ci_level;          // set if the table states exactly one
  // From the caption, the notes and a program's output. A quantity with several values is omitted.
  std::vector<LabelledNumber> fit_statistics;

  // Returns the quantity that the notes assign to `bracket`, which is empty for a number after `±`.
  [[nodiscard]] Quantity find_bracket_quantity(std::string_view bracket) const;
  [[nodiscard]] const LabelledNumber* find_sample_size() const;
};

TableContext read_table_context(const Paper& paper, const Grid& grid, std::span<const TablePanel> panels);

// Returns the primary quantity of the cells of `column` whose row label names none. It is `unknown` if they
// are not results, and `difference` if they are estimates of an unknown kind.
Quantity resolve_column_quantity(const TableContext& context, const ResultColumn& column,
                                 std::string_view heading);

// Returns the number in a heading such as "(2) Wages".
std::optional<std::size_t> parse_column_number(std::string_view heading);

}  // namespace referee::paper
