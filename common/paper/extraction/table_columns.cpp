#include "paper/extraction/table_columns.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "paper/document/number_text.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxCompanionCount = 24;

std::ptrdiff_t compare_interval_symmetry(const CellNumber& estimate, const CellPart& interval) {
  const auto is_readable = [](const CellNumber* number) { return !number->value.empty(); };
  if (!std::ranges::all_of(std::array{&estimate, interval.first, interval.second}, is_readable)) return 0;
  const ClosedInterval center = get_rounding_interval(estimate.value);
  const ClosedInterval low = get_rounding_interval(interval.first->value);
  const ClosedInterval high = get_rounding_interval(interval.second->value);
  const bool is_linear = center.intersects({(low.low + high.low) / 2, (low.high + high.high) / 2});
  const bool is_logarithmic =
      low.low > 0 && high.low > 0 &&
      center.intersects({std::sqrt(low.low * high.low), std::sqrt(low.high * high.high)});
  return (is_logarithmic ? 1 : 0) - (is_linear ? 1 : 0);
}

ColumnProfile profile_column(const Paper& paper, std::span<const GridRow> rows, std::size_t index,
                             const GridRow* constant_row) {
  ColumnProfile profile{.has_constant =
                            constant_row != nullptr && !constant_row->cells[index].numbers.empty()};
  for (const GridRow& row : rows) {
    const GridCell& cell = row.cells[index];
    if (cell.numbers.empty()) continue;
    const auto parts = split_cell(paper, cell);
    const CellNumber* primary = find_primary_number(cell);
    const auto interval =
        std::ranges::find_if(parts, [](const CellPart& part) { return part.second != nullptr; });
    const bool has_interval = interval != parts.end() && interval->first->name.empty();
    const bool has_secondary = std::ranges::any_of(parts, [](const CellPart& part) {
      return part.is_secondary() && part.second == nullptr && part.first->name.empty();
    });
    ++profile.numeric_count;
    profile.secondary_count += has_secondary ? 1 : 0;
    profile.interval_count += has_interval ? 1 : 0;
    profile.plus_minus_count += cell.numbers.back().link == NumberLink::plus_minus ? 1 : 0;
    profile.stacked_count += has_secondary && cell.numbers.back().line > 0 ? 1 : 0;
    profile.starred_count +=
        std::ranges::any_of(cell.numbers, [](const CellNumber& number) { return number.stars.contains('*'); })
            ? 1
            : 0;
    if (primary == nullptr) continue;
    const double value = parse_normalized_number(primary->value);
    ++profile.primary_count;
    // A row without brackets may be a log likelihood or a sample size, which says nothing about the scale.
    const bool is_term = has_secondary || has_interval || !primary->stars.empty();
    profile.negative_count += value < 0 && (is_term || value > -10) ? 1 : 0;
    profile.above_one_count += std::abs(value) > 1 && (is_term || primary->value.contains('.')) ? 1 : 0;
    if (has_interval) profile.log_symmetry_score += compare_interval_symmetry(*primary, *interval);
  }
  return profile;
}

// Returns whether the cells contradict the heading. For example, "F" may mean female, and "Median" may head a
// quantile regression.
bool is_heading_contradicted(const CellFormat& format, const ColumnProfile& profile) {
  using enum Quantity;
  const bool is_at_most_one = format.primary == p || format.primary == r || format.primary == rho;
  if (is_at_most_one && (profile.above_one_count > 1 || profile.secondary_count > 1) &&
      profile.above_one_count > 0 && 4 * profile.above_one_count >= profile.primary_count)
    return true;

  if (format.secondary != unknown) return false;
  if (is_descriptive(format.primary)) return profile.has_constant && profile.secondary_count > 0;
  const bool has_estimates =
      2 * std::min(profile.primary_count, profile.secondary_count) > profile.numeric_count;
  if (is_test_statistic(format.primary) || format.primary == sd) return has_estimates && profile.has_constant;
  return has_estimates && !is_primary(format.primary) && format.primary != p && format.primary != adjusted_p;
}

bool is_estimate_column(const ResultColumn& column) {
  return column.format.primary >= Quantity::difference && column.format.primary <= Quantity::ratio;
}

bool is_bare_estimate(const ResultColumn& column) {
  return is_estimate_column(column) && column.companions.empty() &&
         column.profile.secondary_count + column.profile.interval_count == 0;
}

// Returns whether `column` is `owner` or one of its companions.
bool is_in_column_group(const ResultColumn& column, const ResultColumn& owner) {
  return column.index == owner.index ||
         std::ranges::contains(owner.companions, column.index, &CompanionColumn::index);
}

class ColumnGrouper {
 public:
  ColumnGrouper(const Paper& paper, const Grid& grid, std::span<const GridRow> rows)
      : paper_(paper), rows_(rows), headings_(grid.panels.at(rows[0].panel).headings) {
    const auto constant_row = std::ranges::find_if(rows, is_constant_label, &GridRow::label);
    std::optional<std::size_t> label_index;
    for (std::size_t index = 0; index < headings_.size(); ++index) {
      const ColumnProfile profile =
          profile_column(paper, rows, index, constant_row == rows.end() ? nullptr : &*constant_row);
      const auto is_label_heading = [&](const std::string& level) {
        return level == grid.label_heading ||
               (profile.numeric_count == 0 && grid.label_heading.starts_with(level + " "));
      };
      if (std::ranges::any_of(headings_[index], is_label_heading)) {
        label_index = index;
      } else if (profile.numeric_count > 0) {
        auto [format, qualifier] = parse_heading(headings_[index]);
        if (is_heading_contradicted(format, profile)) format = {};
        candidates_.push_back({index, std::move(format), std::move(qualifier), profile, {}, label_index});
      }
    }
  }

  std::vector<ResultColumn> group_columns() && {
    for (ResultColumn& column : candidates_) {
      const Quantity next = &column == &candidates_.back() ? Quantity::other : (&column)[1].format.primary;
      if (column.format.primary == Quantity::n && next == Quantity::percent)
        column.format.primary = Quantity::count;
      // In "B Bias SE", the unknown column does not take the standard error from the named estimate.
      if (column.format.primary == Quantity::unknown && next == Quantity::std_error && !results_.empty() &&
          is_bare_estimate(results_.back()))
        continue;
      if (starts_result(column)) {
        add_result_column(column);
      } else if (precedes_result(column, next)) {
        if (leading_columns_.size() < kMaxCompanionCount) leading_columns_.push_back(&column);
      } else if (!results_.empty()) {
        add_companion(column);
      }
    }
    return std::move(results_);
  }

 private:
  [[nodiscard]] std::string get_column_name(const ResultColumn& column) const {
    return headings_[column.index].empty() ? "" : headings_[column.index].back();
  }

  [[nodiscard]] bool starts_result(const ResultColumn& column) const {
    using enum Quantity;
    const Quantity quantity = column.format.primary;
    if (!is_primary(quantity)) return false;
    if (results_.empty()) return true;
    const ResultColumn& last = results_.back();
    if (column.profile.primary_count == 0 && quantity <= median) return false;
    if (quantity == percent) return last.format.primary != count || last.find_companion(percent) != nullptr;
    if (quantity == standardized_coefficient) {
      return last.format.primary != coefficient || last.find_companion(quantity) != nullptr ||
             (column.qualifier != last.qualifier && !column.qualifier.contains("tandardi"));
    }
    if (!is_test_statistic(quantity) || quantity == r || quantity == rho) return true;
    const bool has_error = last.find_companion(std_error) != nullptr;
    const bool is_estimate = is_estimate_column(last) ||
                             (has_error && !has_unpaired_predecessor(p) && last.format.primary == unknown);
    return !is_estimate || last.find_companion(p) != nullptr || last.find_companion(quantity) != nullptr ||
           (quantity != t && quantity != z && !has_error && !is_second_scale_);
  }

  // Returns whether `column` belongs to the result column after it, as in "df F p" and "N Mean SD".
  [[nodiscard]] bool precedes_result(const ResultColumn& column, Quantity next) const {
    using enum Quantity;
    const Quantity quantity = column.format.primary;
    if (quantity != df && quantity != df2 && quantity != n && quantity != sum_of_squares &&
        quantity != mean_square)
      return false;
    if (results_.empty()) return true;
    const ResultColumn& last = results_.back();
    if (last.find_companion(quantity) != nullptr || column.label_index != last.label_index) return true;
    if (quantity == n) return column.qualifier != last.qualifier && !column.qualifier.empty();
    if (is_test_statistic(last.format.primary)) return last.find_companion(p) != nullptr && is_primary(next);
    return !is_estimate_column(last) && (last.find_companion(std_error) == nullptr ||
                                         (is_test_statistic(next) && last.format.primary != unknown));
  }

  // Returns whether the last two result columns are of one kind, and the earlier one lacks `quantity`. A
  // column of p-values after "Treated" and "Control" compares them, and belongs to neither.
  [[nodiscard]] bool has_unpaired_predecessor(Quantity quantity) const {
    if (results_.size() < 2) return false;
    const ResultColumn& last = results_.back();
    const ResultColumn& previous = results_[results_.size() - 2];
    const auto has_uncertainty = [](const ResultColumn& column) {
      return column.profile.secondary_count + column.profile.interval_count + column.companions.size() > 0;
    };
    return previous.format.primary == last.format.primary && previous.find_companion(quantity) == nullptr &&
           has_uncertainty(previous) == has_uncertainty(last);
  }

  void add_result_column(ResultColumn column) {
    is_second_scale_ = column.format.primary == Quantity::ratio && !results_.empty() &&
                       results_.back().format.primary >= Quantity::coefficient &&
                       results_.back().format.primary < Quantity::ratio &&
                       results_.back().qualifier == column.qualifier;
    const bool is_test = is_test_statistic(column.format.primary);
    std::erase_if(leading_columns_, [&](const ResultColumn* leading) {
      const bool is_n = leading->format.primary == Quantity::n;
      const bool is_match = is_n ? leading->qualifier == column.qualifier ||
                                       (leading->qualifier.empty() && is_estimate_column(column))
                                 : is_test || is_estimate_column(column);
      if (is_match)
        column.companions.push_back({leading->format.primary, leading->index, get_column_name(*leading)});
      return is_match;
    });
    // One column of degrees of freedom may serve the tests of several outcomes.
    if (is_test && column.companions.empty() && !results_.empty() &&
        results_.back().format.primary == column.format.primary) {
      for (const CompanionColumn& companion : results_.back().companions) {
        if ((companion.quantity == Quantity::df || companion.quantity == Quantity::df2) &&
            companion.index < results_.back().index && headings_[companion.index].size() == 1 &&
            !column.qualifier.empty())
          column.companions.push_back(companion);
      }
    }
    if (!column.qualifier.empty()) result_by_qualifier_[column.qualifier] = results_.size();
    results_.push_back(std::move(column));
  }

  // Returns the result column that `column` accompanies, or null.
  ResultColumn* find_owner(const ResultColumn& column) {
    using enum Quantity;
    const Quantity quantity = column.format.primary;
    const auto qualified = result_by_qualifier_.find(column.qualifier);
    const bool is_qualified = qualified != result_by_qualifier_.end();
    ResultColumn* owner = is_qualified ? &results_[qualified->second] : &results_.back();
    ResultColumn* previous = owner == results_.data() ? nullptr : owner - 1;
    const bool is_interval = quantity >= interval && quantity <= ci_high;
    if (is_second_scale_ && owner == &results_.back() && !is_interval && previous != nullptr &&
        previous->find_companion(quantity) == nullptr)
      return previous;
    if ((quantity == sd || quantity == minimum || quantity == maximum) && owner->format.primary == median &&
        previous != nullptr && previous->format.primary == mean)
      return previous;
    if (quantity >= range && quantity <= maximum && !is_descriptive(owner->format.primary)) return nullptr;
    const bool is_adjacent = is_in_column_group((&column)[-1], *owner);
    // A column without a role of its own must continue the cells directly before it with bracketed numbers.
    if (quantity <= median && quantity != standardized_coefficient) {
      const bool is_continuation = quantity == unknown || quantity == owner->format.primary;
      return is_adjacent && is_continuation &&
                     column.profile.secondary_count + column.profile.interval_count > 0
                 ? owner
                 : nullptr;
    }
    if (is_interval && !is_adjacent && !is_qualified && !is_estimate_column(*owner)) return nullptr;
    // A statistic of an unknown distribution is a t or z only beside a named estimate or a standard error.
    if (quantity == statistic && !is_estimate_column(*owner) && owner->find_companion(std_error) == nullptr)
      return nullptr;
    if (quantity != p && quantity != effect_size) return owner;
    if (is_test_statistic(owner->format.primary) || owner->find_companion(t) != nullptr) return owner;
    return is_descriptive(owner->format.primary) || (!is_qualified && has_unpaired_predecessor(quantity))
               ? nullptr
               : owner;
  }

  // Returns the number of rows in which the number in column `estimate_index` is inside the interval that
  // starts in column `interval_index`.
  [[nodiscard]] std::ptrdiff_t count_enclosed(std::size_t estimate_index, std::size_t interval_index) const {
    return std::ranges::count_if(rows_, [&](const GridRow& row) {
      const auto& bounds = row.cells[interval_index].numbers;
      const auto& upper = bounds.size() == 1 && interval_index + 1 < row.cells.size()
                              ? row.cells[interval_index + 1].numbers
                              : bounds;
      const CellNumber* estimate = find_primary_number(row.cells[estimate_index]);
      if (estimate == nullptr || bounds.empty() || upper.empty()) return false;
      const double value = parse_normalized_number(estimate->value);
      return parse_normalized_number(bounds[0].value) <= value &&
             value <= parse_normalized_number(upper.back().value);
    });
  }

  void add_companion(const ResultColumn& column) {
    using enum Quantity;
    Quantity quantity = column.format.primary;
    ResultColumn* owner = find_owner(column);
    if (quantity == other || owner == nullptr || owner->companions.size() >= kMaxCompanionCount) return;
    if (quantity <= median && quantity != standardized_coefficient) quantity = unknown;
    if (quantity == interval && column.profile.interval_count == 0)
      quantity = owner->find_companion(ci_low) == nullptr ? ci_low : ci_high;
    const CompanionColumn* beta = owner->find_companion(standardized_coefficient);
    if (beta != nullptr && quantity >= interval && quantity <= ci_high) {
      const bool is_of_beta = quantity == ci_high ? owner->find_companion(ci_low) == nullptr
                                                  : count_enclosed(beta->index, column.index) >
                                                        count_enclosed(owner->index, column.index);
      if (is_of_beta) return;
    }
    const std::string name = get_column_name(column);
    if (quantity == std_error && (name.starts_with("robust") || name.starts_with("Robust")))
      std::erase_if(owner->companions,
                    [](const CompanionColumn& companion) { return companion.quantity == std_error; });
    if (quantity != unknown && owner->find_companion(quantity) != nullptr) return;
    owner->companions.push_back({quantity, column.index, name});
    owner->profile.starred_count += column.profile.starred_count;
    if (quantity == unknown) owner->profile.secondary_count += column.profile.secondary_count;
    if (quantity == unknown || quantity == interval) add_interval_profile(*owner, column.index);
  }

  void add_interval_profile(ResultColumn& owner, std::size_t interval_index) const {
    for (const GridRow& row : rows_) {
      const auto parts = split_cell(paper_, row.cells[interval_index]);
      const CellNumber* estimate = find_primary_number(row.cells[owner.index]);
      if (estimate == nullptr || parts.empty() || parts[0].second == nullptr) continue;
      ++owner.profile.interval_count;
      owner.profile.log_symmetry_score += compare_interval_symmetry(*estimate, parts[0]);
    }
  }

  const Paper& paper_;
  std::span<const GridRow> rows_;
  const ColumnHeadings& headings_;
  std::vector<ResultColumn> candidates_;  // each column that has numbers
  std::vector<ResultColumn> results_;
  std::vector<const ResultColumn*> leading_columns_;  // companions of a result column that is yet to be added
  std::map<std::string, std::size_t> result_by_qualifier_;
  bool is_second_scale_ = false;  // the last result column exponentiates the one before it, as in "B SE OR p"
};

}  // namespace

const CompanionColumn* ResultColumn::find_companion(Quantity quantity) const {
  const auto companion = std::ranges::find(companions, quantity, &CompanionColumn::quantity);
  return companion == companions.end() ? nullptr : &*companion;
}

std::vector<ResultColumn> find_result_columns(const Paper& paper, const Grid& grid,
                                              std::span<const GridRow> rows) {
  return ColumnGrouper(paper, grid, rows).group_columns();
}

}  // namespace referee::paper
