#include "stats/design/groups.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace referee::stats {
namespace {

// Renumbers the codes so that every one below `groups.count` is used.
Groups compact_codes(Groups groups) {
  std::vector<std::uint32_t> new_codes(groups.count + 1);
  for (const std::uint32_t code : groups.codes) new_codes[std::min<std::size_t>(code, groups.count)] = 1;
  new_codes.back() = 0;
  std::exclusive_scan(new_codes.begin(), new_codes.end(), new_codes.begin(), 0U);
  if (new_codes.back() == groups.count) return groups;
  for (auto& code : groups.codes) code = code == Groups::kNone ? code : new_codes[code];
  groups.count = new_codes.back();
  return groups;
}

// Returns nullopt unless `values` are integers in a short range, as codes and years are.
std::optional<Groups> group_integers(std::span<const double> values) {
  double min_value = std::numeric_limits<double>::max();
  double max_value = -min_value;
  for (const double value : values) {
    min_value = value < min_value ? value : min_value;
    max_value = value > max_value ? value : max_value;
  }
  if (max_value < min_value ||
      max_value - min_value >
          static_cast<double>(std::min<std::size_t>((4 * values.size()) + 1000, INT32_MAX)) ||
      min_value != std::trunc(min_value))
    return std::nullopt;
  Groups groups{data::Indexes(values.size()), static_cast<std::size_t>(max_value - min_value) + 1};
  for (std::size_t i = 0; i < values.size(); ++i) {
    groups.codes[i] = Groups::kNone;
    if (std::isnan(values[i])) continue;
    groups.codes[i] = static_cast<std::uint32_t>(values[i] - min_value);
    if (groups.codes[i] + min_value != values[i]) return std::nullopt;
  }
  return compact_codes(std::move(groups));
}

}  // namespace

Groups group_values(std::span<const double> values) {
  if (auto groups = group_integers(values)) return std::move(*groups);
  std::vector<std::pair<double, std::uint32_t>> sorted;
  sorted.reserve(values.size());
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) sorted.emplace_back(values[i], i);
  }
  std::ranges::sort(sorted, {}, &std::pair<double, std::uint32_t>::first);
  Groups groups{data::Indexes(values.size(), Groups::kNone)};
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (i == 0 || sorted[i].first != sorted[i - 1].first) ++groups.count;
    groups.codes[sorted[i].second] = static_cast<std::uint32_t>(groups.count - 1);
  }
  return groups;
}

Groups select_group_rows(const Groups& groups, std::span<const std::uint32_t> rows) {
  Groups selected{data::Indexes(rows.size()), groups.count};
  for (std::size_t i = 0; i < rows.size(); ++i) selected.codes[i] = groups.codes[rows[i]];
  if (groups.count <= 4 * rows.size()) return compact_codes(std::move(selected));
  return group_values(std::vector<double>(selected.codes.begin(), selected.codes.end()));
}

Groups cross_groups(const Groups& first, const Groups& second) {
  data::Numbers pairs(first.codes.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const bool is_missing = first.codes[i] == Groups::kNone || second.codes[i] == Groups::kNone;
    pairs[i] =
        is_missing ? data::kMissing : (first.codes[i] * static_cast<double>(second.count)) + second.codes[i];
  }
  return group_values(pairs);
}

bool is_nested(const Groups& inner, const Groups& outer) {
  if (&inner == &outer) return true;
  std::vector<std::uint32_t> outer_codes(inner.count, Groups::kNone);
  for (std::size_t i = 0; i < inner.codes.size(); ++i) {
    const std::uint32_t previous = std::exchange(outer_codes[inner.codes[i]], outer.codes[i]);
    if (previous != Groups::kNone && previous != outer.codes[i]) return false;
  }
  return true;
}

std::string get_level_name(const data::Column& column, std::size_t row) {
  if (column.exact_categories) return get_level_name(*column.exact_categories, row);
  const double value = column.at(row);
  if (column.kind == data::Column::Kind::factor) return column.levels[static_cast<std::size_t>(value)];
  if (column.kind == data::Column::Kind::logical) return value == 0 ? "FALSE" : "TRUE";
  return fmt::format("{:.15g}", value + 0.0);
}

data::Column to_factor(const data::Column& column) {
  if (column.exact_categories) return *column.exact_categories;
  if (column.kind == data::Column::Kind::factor) {
    data::Column factor = column;
    factor.deferred_error.reset();
    return factor;
  }
  if (column.kind == data::Column::Kind::logical)
    return {.kind = data::Column::Kind::factor, .values = column.values, .levels = {"FALSE", "TRUE"}};
  const Groups groups = group_values(*column.values);
  data::Numbers codes(groups.codes.size());
  std::vector<std::string> levels(groups.count);
  for (std::size_t row = 0; row < codes.size(); ++row) {
    const std::uint32_t code = groups.codes[row];
    codes[row] = code == Groups::kNone ? data::kMissing : code;
    if (code != Groups::kNone && levels[code].empty()) levels[code] = get_level_name(column, row);
  }
  data::Column factor = data::make_column(data::Column::Kind::factor, std::move(codes), std::move(levels));
  factor.order = data::Column::Order::declared;
  factor.is_all_finite = column.is_all_finite;
  return factor;
}

}  // namespace referee::stats
