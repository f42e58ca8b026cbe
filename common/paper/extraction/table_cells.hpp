// Splits a cell into its parts, and stores each part in a result.
#pragma once

#include <span>

#include "paper/document/paper.hpp"
#include "paper/extraction/table_labels.hpp"

namespace referee::paper {

// One number, or the two bounds of an interval. The pointers refer into a `GridCell`.
struct CellPart {
  const CellNumber* first = nullptr;
  const CellNumber* second = nullptr;

  [[nodiscard]] const CellNumber& get_last() const { return second != nullptr ? *second : *first; }
  // Returns whether this part is in brackets or follows `±`.
  [[nodiscard]] bool is_secondary() const {
    return !first->bracket.empty() || first->link == NumberLink::plus_minus;
  }
};

// Returns no parts if the brackets of `cell` are unbalanced, since it is then a fragment.
std::vector<CellPart> split_cell(const Paper& paper, const GridCell& cell);
// Returns whether an interval in `parts` is followed by a stray number, as when two cells were merged.
bool has_stray_number(const Paper& paper, std::span<const CellPart> parts);

// Returns the first number of `cell`, or null if it is bracketed, named, malformed or a bound of a range.
const CellNumber* find_primary_number(const GridCell& cell);
// Returns `number.value`, or the absolute value if only the sign is unreadable.
std::string get_number_value(const CellNumber& number);
// Returns `value` as an integer in decimal, or `nullopt` if it is not a count. `1.200` is 1200.
std::optional<std::string> parse_count_value(const std::string& value);
// Returns the end of the percent sign, closing bracket and stars that follow `number`.
std::size_t find_suffix_end(const Paper& paper, const CellNumber& number);
// Returns `part` as printed, with its brackets.
std::string format_part(const Paper& paper, const CellPart& part);

// Stores `part` in the members of `result` for `quantity`, with its stars and `roles_by_offset`. Returns
// false, and changes nothing, if those members are set or `part` does not have the form of `quantity`.
bool store_part(Statistic& result, Quantity quantity, const CellPart& part);
// Returns the name of `quantity` in `TableCell::bracket_field`.
std::string get_bracket_field_name(Quantity quantity);

}  // namespace referee::paper
