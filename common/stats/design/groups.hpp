// A partition of rows by the distinct values of a column.
#pragma once

#include "data/table.hpp"

namespace referee::stats {

struct Groups {
  static constexpr std::uint32_t kNone = UINT32_MAX;

  data::Indexes codes;  // by row, below `count` and in the order of the values; kNone for a missing one
  std::size_t count = 0;
};

Groups group_values(std::span<const double> values);
// Returns the groups of `rows`, renumbered so that none is empty.
Groups select_group_rows(const Groups& groups, std::span<const std::uint32_t> rows);
// Returns one group for each pair of groups that occurs.
Groups cross_groups(const Groups& first, const Groups& second);
bool is_nested(const Groups& inner, const Groups& outer);

// Levels sort by value if the column holds numbers, and by bytes if it holds text.
data::Column to_factor(const data::Column& column);
// Returns the value at `row` as the name of a factor level.
std::string get_level_name(const data::Column& column, std::size_t row);

}  // namespace referee::stats
