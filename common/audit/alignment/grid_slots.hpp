// Flattening of a grid, whose cells may have several numbers, to one number for each row and slot.
#pragma once

#include "paper/document/grid.hpp"

namespace referee::audit::alignment {

// The numbers of one column that have the same position in their cells, such as the first in parentheses.
struct GridSlot {
  std::size_t column = 0;
  std::string key;  // from `make_slot_key`
  bool is_secondary = false;
};

// Returns the position of `cell.numbers[index]` in a form that does not depend on the cell's other kinds of
// number.
std::string make_slot_key(const paper::GridCell& cell, std::size_t index);

// Returns the slots of `grid`, by column and then in order of appearance.
std::vector<GridSlot> list_slots(const paper::Grid& grid);

// Returns the index of a slot that `list_slots` returned.
std::size_t find_slot(std::span<const GridSlot> slots, std::size_t column, const std::string& key);

// Returns a label for `slot`, given the label of its column or row.
std::string format_slot_label(const std::string& label, const GridSlot& slot);
bool is_secondary_slot_label(std::string_view label);

// Returns the headings of `column` joined with spaces, without a column number if there is other text.
std::string format_column_label(const paper::ColumnHeadings& headings, std::size_t column);

// Returns the label of `row` followed by its cells that have words but no number.
std::string format_row_label(const paper::GridRow& row);

}  // namespace referee::audit::alignment
