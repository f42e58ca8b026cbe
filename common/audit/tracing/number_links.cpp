#include "audit/tracing/number_links.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace referee::audit {
namespace {

using paper::Field;

bool is_r_squared(Field field) { return field >= Field::r_squared && field <= Field::pseudo_r_squared; }

// A result's member can hold any of several fields: `statistic` is the estimate of a correlation.
bool is_role_of_field(std::string_view role, Field field) {
  return role == get_enum_name(field) || (role == "df" && field == Field::df2) ||
         (role == "statistic" && field == Field::estimate) || (role == "r_squared" && is_r_squared(field));
}

using GridColumns = std::set<std::pair<std::size_t, std::size_t>>;  // indexes of tables and their columns

// Returns whether the cell of `entry` spans several of `estimate_columns`. One model cannot confirm it.
bool spans_several_models(const paper::PaperReading& reading, const GridColumns& estimate_columns,
                          const paper::InventoryEntry& entry) {
  if (!entry.cell || !reading.tables || entry.cell->table >= reading.tables->size()) return false;
  const paper::GridPosition position = *entry.cell;
  const std::vector<paper::GridRow>& rows = reading.tables->at(position.table).rows;
  if (position.row >= rows.size() || position.column >= rows[position.row].cells.size()) return false;
  const std::size_t span = rows[position.row].cells[position.column].column_count;
  return std::distance(estimate_columns.lower_bound({position.table, position.column}),
                       estimate_columns.lower_bound({position.table, position.column + span})) > 1;
}

template <class Key>
std::span<const std::size_t> find_indexes(const std::map<Key, std::vector<std::size_t>>& indexes_by_key,
                                          const Key& key) {
  const auto found = indexes_by_key.find(key);
  return found == indexes_by_key.end() ? std::span<const std::size_t>() : found->second;
}

}  // namespace

std::optional<paper::PrintedNumber> parse_inventory_entry(const paper::InventoryEntry& entry) try {
  if (entry.defect) return std::nullopt;
  return paper::parse_printed_number(entry.relation + entry.value);
} catch (const Error&) {
  return std::nullopt;  // it overflows a double
}

NumberLinker::NumberLinker(const paper::PaperReading& reading) : results_(reading.results) {
  if (reading.numbers) numbers_ = *reading.numbers;
  GridColumns estimate_columns;
  for (const paper::InventoryEntry& entry : numbers_) {
    if (entry.cell && entry.role == "estimate")
      estimate_columns.emplace(entry.cell->table, entry.cell->column);
  }
  for (const auto& [entry, index] : std::views::zip(numbers_, std::views::iota(0UZ))) {
    if (spans_several_models(reading, estimate_columns, entry)) continue;
    if (entry.cell) by_grid_column_[{entry.cell->table, entry.cell->column}].push_back(index);
    if (entry.location.table && !entry.location.column && entry.role == "n") {
      sample_sizes_by_table_[*entry.location.table].push_back(index);
    } else if (entry.result && *entry.result < results_.size()) {
      by_result_[*entry.result].push_back(index);
      const paper::Statistic& result = results_[*entry.result];
      if (result.table && (entry.role == "n" || entry.role == "r_squared"))
        fit_statistics_by_model_[{result.table->block, result.table->column}].push_back(index);
    }
  }
}

NumberLinker::Indexes NumberLinker::list_numbers_in_span(std::size_t start, std::size_t end) const {
  const auto get_start = [](const paper::InventoryEntry& entry) { return entry.location.source.start; };
  Indexes indexes;
  for (auto entry = std::ranges::lower_bound(numbers_, start, {}, get_start);
       entry != numbers_.end() && get_start(*entry) < end; ++entry)
    indexes.push_back(static_cast<std::size_t>(entry - numbers_.begin()));
  return indexes;
}

// Returns the numbers of the same result, followed by those of the same table column or of `anchor`'s
// sentence.
NumberLinker::Indexes NumberLinker::list_adjacent_numbers(std::size_t number_index,
                                                          const paper::SourceLocation& anchor) const {
  const paper::InventoryEntry& entry = numbers_[number_index];
  Indexes indexes{number_index};
  if (entry.result) indexes.append_range(find_indexes(by_result_, *entry.result));
  if (entry.cell) {
    const auto column = find_indexes(by_grid_column_, {entry.cell->table, entry.cell->column});
    indexes.append_range(std::ranges::subrange(std::ranges::upper_bound(column, number_index), column.end()));
  } else {
    indexes.append_range(list_numbers_in_span(anchor.start - std::min(anchor.start, anchor.before.size()),
                                              anchor.end + anchor.after.size()));
  }
  if (entry.location.table) indexes.append_range(find_indexes(sample_sizes_by_table_, *entry.location.table));
  return indexes;
}

// Returns the first of `candidates` that has the digits of `reported`, and no role that contradicts its
// field.
std::optional<std::size_t> NumberLinker::find_number(const paper::ReportedValue& reported,
                                                     std::span<const std::size_t> candidates) const {
  const auto found = std::ranges::find_if(candidates, [&](std::size_t index) {
    const paper::InventoryEntry& entry = numbers_[index];
    if (entry.role && !is_role_of_field(*entry.role, reported.field)) return false;
    const auto printed = parse_inventory_entry(entry);
    return printed && printed->value == reported.printed.value &&
           printed->last_digit == reported.printed.last_digit &&
           printed->relation == reported.printed.relation;
  });
  return found == candidates.end() ? std::nullopt : std::optional(*found);
}

std::vector<LinkedNumber> NumberLinker::link_reported_values(std::span<const paper::ReportedValue> values,
                                                             Indexes candidates) const {
  std::vector<LinkedNumber> links;
  for (const paper::ReportedValue& reported : values) {
    if (const auto index = find_number(reported, candidates)) {
      links.push_back({.number_index = *index, .field = reported.field, .is_reported = true});
      std::erase(candidates, *index);
    }
  }
  return links;
}

std::vector<LinkedNumber> NumberLinker::link_result(std::span<const paper::ReportedValue> values,
                                                    std::size_t result_index) const {
  const paper::Statistic& result = results_[result_index];
  Indexes own_numbers(std::from_range, find_indexes(by_result_, result_index));
  if (result.table) own_numbers.append_range(find_indexes(sample_sizes_by_table_, result.table->name));
  Indexes candidates = own_numbers;
  if (result.table)
    candidates.append_range(
        find_indexes(fit_statistics_by_model_, {result.table->block, result.table->column}));
  // The inventory predates a language model's proposals, so it does not refer to them.
  if (result.found_by != paper::ExtractionMethod::rules)
    candidates = list_numbers_in_span(result.location.start, result.location.end);

  std::vector<LinkedNumber> links = link_reported_values(values, std::move(candidates));
  for (const std::size_t index : own_numbers) {
    if (!std::ranges::contains(links, index, &LinkedNumber::number_index))
      links.push_back({.number_index = index,
                       .field = numbers_[index].role == "n" ? std::optional(Field::n) : std::nullopt});
  }
  return links;
}

std::vector<LinkedNumber> NumberLinker::link_numbers(const TracedClaim& traced,
                                                     const std::optional<paper::Anchor>& anchor) const {
  auto values = paper::parse_reported_values(traced.claim.reported);
  std::erase_if(values, [](const paper::ReportedValue& value) { return value.field == Field::stars; });
  if (traced.inference) {
    const std::size_t result_index = traced.inference->result_index.value_or(SIZE_MAX);
    return result_index < results_.size() ? link_result(values, result_index) : std::vector<LinkedNumber>();
  }
  if (values.empty() || !anchor || !anchor->location) return {};
  const auto first_index =
      find_number(values[0], list_numbers_in_span(anchor->location->start, anchor->location->end));
  return first_index ? link_reported_values(values, list_adjacent_numbers(*first_index, *anchor->location))
                     : std::vector<LinkedNumber>();
}

}  // namespace referee::audit
