#include "audit/canary/value_changes.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/text.hpp"

namespace referee::audit {
namespace {

using TableGroups = std::map<std::string, std::vector<std::size_t>>;

// The line of an output file is not part of the key, because earlier output may have another length.
std::string make_table_key(const ComputedTable& table, bool includes_row_labels) {
  std::string key =
      fmt::format("{}\n{}\n{}", get_enum_name(table.kind), table.file, join(table.columns, "\t"));
  if (table.model) key += fmt::format("\n{}\n{}", table.line.value_or(0), table.model->outcome.value_or(""));
  if (!includes_row_labels) return key;
  std::multiset<std::string_view> labels;
  for (const ComputedRow& row : table.rows) labels.insert(row.label);
  for (const std::string_view label : labels) key.append("\n").append(label);
  return key;
}

TableGroups group_tables(std::span<const ComputedTable> tables, bool includes_row_labels) {
  TableGroups groups;
  for (std::size_t index = 0; index < tables.size(); ++index)
    groups[make_table_key(tables[index], includes_row_labels)].push_back(index);
  return groups;
}

// Returns the row of `changed` for each row of `first`: the Nth with its label for the Nth, or null if the
// tables have different numbers of rows with that label.
std::vector<const ComputedRow*> pair_rows(const ComputedTable& first, const ComputedTable& changed) {
  std::map<std::string_view, std::pair<std::vector<std::size_t>, std::vector<const ComputedRow*>>>
      rows_by_label;
  for (std::size_t index = 0; index < first.rows.size(); ++index)
    rows_by_label[first.rows[index].label].first.push_back(index);
  for (const ComputedRow& row : changed.rows) rows_by_label[row.label].second.push_back(&row);
  std::vector<const ComputedRow*> counterparts(first.rows.size());
  for (const auto& [label, rows] : rows_by_label) {
    if (rows.first.size() != rows.second.size()) continue;
    for (std::size_t index = 0; index < rows.first.size(); ++index)
      counterparts[rows.first[index]] = rows.second[index];
  }
  return counterparts;
}

std::optional<double> get_cell_value(const ComputedRow* row, std::size_t column) {
  return row != nullptr && column < row->values.size() ? row->values[column] : std::nullopt;
}

// Parallel summation may change the last digits between runs.
bool is_different(double before, double after) {
  return std::abs(before - after) > 1e-9 * std::max(std::abs(before), std::abs(after));
}

// Returns the new values of `column` that the canary copied there. It replaces cells by one of their column's
// own values, so a stored table that it changed has that value repeatedly, or with many digits.
std::set<double> find_copied_values(const ComputedTable& first,
                                    std::span<const ComputedRow* const> changed_rows, std::size_t column) {
  std::set<double> original_values;
  std::map<double, std::size_t> new_value_counts;
  for (std::size_t index = 0; index < first.rows.size(); ++index) {
    const auto before = get_cell_value(&first.rows[index], column);
    const auto after = get_cell_value(changed_rows[index], column);
    if (before) original_values.insert(*before);
    if (before && after && is_different(*before, *after)) ++new_value_counts[*after];
  }
  std::set<double> copied_values;
  for (const auto& [value, count] : new_value_counts) {
    const bool has_many_digits = fmt::format("{:.3g}", value) != fmt::format("{:.9g}", value);
    if (original_values.contains(value) && (count > 1 || has_many_digits)) copied_values.insert(value);
  }
  return copied_values;
}

}  // namespace

ValueChanges::ValueChanges(std::span<const ComputedTable> first, std::span<const ComputedTable> changed)
    : first_(first), counterparts_(first.size()) {
  // The changed data may add or remove a row, so tables that remain unpaired are then paired without row
  // labels.
  for (const bool includes_row_labels : {true, false}) {
    TableGroups changed_groups = group_tables(changed, includes_row_labels);
    for (const auto& [key, indexes] : group_tables(first, includes_row_labels)) {
      const auto& changed_indexes = changed_groups[key];
      if (changed_indexes.size() != indexes.size()) continue;
      for (std::size_t position = 0; position < indexes.size(); ++position) {
        const ComputedTable*& counterpart = counterparts_[indexes[position]];
        if (counterpart == nullptr) counterpart = &changed[changed_indexes[position]];
      }
    }
  }
}

ValueChanges::Comparison ValueChanges::compare_tables(const ComputedTable& first,
                                                      const ComputedTable& changed) {
  Comparison comparison;
  const auto changed_rows = pair_rows(first, changed);
  for (std::size_t column = 0; column < first.columns.size(); ++column) {
    const auto copied_values = first.kind == ComputedKind::table
                                   ? find_copied_values(first, changed_rows, column)
                                   : std::set<double>();
    for (std::size_t index = 0; index < first.rows.size(); ++index) {
      const ComputedRow& row = first.rows[index];
      const auto before = get_cell_value(&row, column);
      const auto after = get_cell_value(changed_rows[index], column);
      if (!before) continue;
      Cell cell{.column = first.columns[column], .line = row.line, .value = *before};
      if (after) cell.has_moved = is_different(*before, *after) && !copied_values.contains(*after);
      // The numbers of a text are unrelated to each other.
      if (cell.has_moved == true && first.kind != ComputedKind::text) comparison.has_moved_cell = true;
      comparison.cells_by_row[row.label].push_back(cell);
    }
  }
  if (!first.model || !first.model->statistics || !changed.model || !changed.model->statistics)
    return comparison;
  for (const auto& [name, before] : *first.model->statistics) {
    const auto after = changed.model->statistics->find(name);
    if (before && after != changed.model->statistics->end() && after->second)
      comparison.moved_statistics[name] = is_different(*before, after->second.value_or(0));
  }
  return comparison;
}

ValueChange ValueChanges::get_change(std::size_t table_index, std::string_view row, std::string_view column,
                                     std::optional<std::size_t> line, std::optional<double> value) {
  if (table_index >= counterparts_.size() || counterparts_[table_index] == nullptr)
    return ValueChange::unknown;
  const auto [entry, is_new] = comparisons_.try_emplace(table_index);
  Comparison& comparison = entry->second;
  if (is_new) comparison = compare_tables(first_[table_index], *counterparts_[table_index]);
  const auto classify = [&](bool has_moved) {
    if (has_moved) return ValueChange::moved;
    return comparison.has_moved_cell ? ValueChange::unchanged_in_moved_table : ValueChange::unchanged;
  };
  for (const std::string_view name : {row, column}) {
    const auto statistic = comparison.moved_statistics.find(name);
    if (statistic != comparison.moved_statistics.end() && (name == row || row.empty()))
      return classify(statistic->second == true);
  }
  const auto row_cells = comparison.cells_by_row.find(row);
  if (row_cells == comparison.cells_by_row.end()) return ValueChange::unknown;
  std::vector<Cell> cells = row_cells->second;
  // Retains the cells that satisfy `is_selected`, unless none does. Returns whether any does.
  const auto select_cells = [&](const auto& is_selected) {
    if (std::ranges::none_of(cells, is_selected)) return false;
    std::erase_if(cells, [&](const Cell& cell) { return !is_selected(cell); });
    return true;
  };
  select_cells([&](const Cell& cell) { return line && cell.line == line; });
  const bool has_column = select_cells([&](const Cell& cell) { return cell.column == column; });
  select_cells([&](const Cell& cell) { return cell.value == value; });
  if (std::ranges::any_of(cells, [](const Cell& cell) { return !cell.has_moved; }))
    return ValueChange::unknown;
  const auto moved_count = std::ranges::count(cells, std::optional(true), &Cell::has_moved);
  return classify(has_column ? moved_count == std::ssize(cells) : moved_count > 0);
}

}  // namespace referee::audit
