// Classifies the printed rows of a table.
#pragma once

#include "paper/tables/printed_rows.hpp"

namespace referee::paper {

enum class RowRole : std::uint8_t {
  caption,
  heading,      // headings of columns, for the table or for a panel
  panel_title,  // starts a panel
  label,        // has only a label: the name of a group of rows, or a part of a wrapped label
  body,
  note
};

// Returns the role of each row of `table`.
std::vector<RowRole> classify_rows(const PrintedTable& table);

// Returns whether the nonempty `cells` are column numbers, such as `(1) (2) (3)`.
bool are_column_numbers(std::span<const PrintedCell> cells);

}  // namespace referee::paper
