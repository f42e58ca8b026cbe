#include "paper/extraction/table_rows.hpp"

#include <algorithm>
#include <ranges>

#include "core/regex/regex.hpp"
#include "paper/document/number_text.hpp"

namespace referee::paper {
namespace {

constexpr std::size_t kMaxCompanionRowCount = 12;

// Returns whether an estimate in `row` has its own standard error, interval or p-value.
bool has_uncertainty(const GridRow& row, std::span<const ResultColumn> columns) {
  return std::ranges::any_of(columns, [&](const ResultColumn& column) {
    const GridCell& cell = row.cells[column.index];
    const auto is_filled = [&](const CompanionColumn& companion) {
      return companion.quantity < Quantity::df && !row.cells[companion.index].numbers.empty();
    };
    return find_primary_number(cell) != nullptr &&
           (std::ranges::any_of(column.companions, is_filled) ||
            (cell.numbers.size() > 1 && !cell.numbers[1].bracket.empty() && cell.numbers[1].name.empty() &&
             cell.numbers[1].value.contains('.')));
  });
}

CellFormat parse_row_format(const GridRow& row, std::span<const ResultColumn> columns) {
  CellFormat format = parse_label(row.label);
  // A secondary quantity alone is a unit, as in "Income (SD)" or "Unemployment (%)".
  if (format.primary == Quantity::unknown) return {};
  const auto has_decimal_primary = [&](const ResultColumn& column) {
    const CellNumber* number = find_primary_number(row.cells[column.index]);
    return number != nullptr && number->value.contains('.');
  };
  if (format.primary == Quantity::n && std::ranges::none_of(columns, has_decimal_primary)) return format;
  // A short label with a standard error is a variable, such as `z` or `N`.
  const bool may_be_variable = row.label.size() <= 2 || !is_primary(format.primary);
  return may_be_variable && format.primary != Quantity::other && format.secondary == Quantity::unknown &&
                 has_uncertainty(row, columns)
             ? CellFormat{}
             : format;
}

// Returns whether a row of `quantity` belongs to `previous`, the result row above it. `is_repeated` is
// whether most result rows are followed by such a row. If not, it is a summary of the entire model.
bool accompanies_row(Quantity quantity, const ResultRow& previous, bool is_repeated) {
  using enum Quantity;
  const Quantity primary = previous.format.primary;
  if (previous.companions.size() >= kMaxCompanionRowCount || !is_primary(primary)) return false;
  if (is_test_statistic(primary)) return quantity == p || quantity == df || quantity == df2 || quantity == n;
  if (is_descriptive(primary))
    return quantity == sd || quantity == std_error || (quantity >= interval && quantity <= maximum);
  const bool is_inference = quantity == t || quantity == z || quantity == std_error || quantity == p ||
                            (quantity >= interval && quantity <= ci_high);
  return is_inference && (is_repeated || primary != unknown);
}

std::vector<ResultRow> find_result_rows(std::span<const GridRow> grid_rows,
                                        std::span<const ResultColumn> columns) {
  std::vector<ResultRow> candidates;
  std::map<Quantity, std::size_t> row_counts;
  const GridRow* group_row = nullptr;
  CellFormat group_format;
  for (const GridRow& row : grid_rows) {
    if (std::ranges::all_of(row.cells, [](const GridCell& cell) { return cell.numbers.empty(); })) continue;
    if (group_row == nullptr || group_row->group != row.group) group_format = parse_label(row.group);
    group_row = &row;
    CellFormat format = parse_row_format(row, columns);
    const bool is_group_format =
        is_descriptive(group_format.primary) && group_format.secondary != Quantity::unknown;
    if (format.primary == Quantity::unknown && is_group_format) format = group_format;
    if (format.primary != Quantity::unknown || has_uncertainty(row, columns) || row_counts.size() <= 1)
      ++row_counts[format.primary];
    candidates.push_back({&row, std::move(format)});
  }
  std::vector<ResultRow> rows;
  for (ResultRow& candidate : candidates) {
    const Quantity quantity = candidate.format.primary;
    const bool is_repeated = 2 * row_counts[quantity] > row_counts[Quantity::unknown];
    // The N of a correlation is on the row below it, but that of a model is a result of its own.
    const bool is_model_n = quantity == Quantity::n && !rows.empty() &&
                            rows.back().format.primary != Quantity::r &&
                            rows.back().format.primary != Quantity::rho;
    const bool follows_mean_and_median = rows.size() > 1 && rows.back().format.primary == Quantity::median &&
                                         rows[rows.size() - 2].format.primary == Quantity::mean;
    if (quantity == Quantity::sd && follows_mean_and_median && rows[rows.size() - 2].companions.empty()) {
      rows[rows.size() - 2].companions.push_back({quantity, candidate.row});
    } else if (!rows.empty() && !is_model_n && accompanies_row(quantity, rows.back(), is_repeated)) {
      rows.back().companions.push_back({quantity, candidate.row});
    } else {
      rows.push_back(std::move(candidate));
    }
  }
  return rows;
}

const CellNumber* find_companion_number(const GridRow& row, const ResultColumn& column, Quantity quantity) {
  const CompanionColumn* companion = column.find_companion(quantity);
  const CellNumber* number =
      companion == nullptr ? nullptr : find_primary_number(row.cells[companion->index]);
  return number == nullptr || number->defect ? nullptr : number;
}

// Returns the printed mean square of `row`, or else its sum of squares over its degrees of freedom.
std::optional<ClosedInterval> find_mean_square(const GridRow& row, const ResultColumn& column) {
  if (const CellNumber* mean_square = find_companion_number(row, column, Quantity::mean_square))
    return get_rounding_interval(mean_square->value);
  const CellNumber* sum = find_companion_number(row, column, Quantity::sum_of_squares);
  const CellNumber* df = find_companion_number(row, column, Quantity::df);
  if (sum == nullptr || df == nullptr || parse_normalized_number(df->value) <= 0) return std::nullopt;
  const ClosedInterval sum_range = get_rounding_interval(sum->value);
  const double divisor = parse_normalized_number(df->value);
  return ClosedInterval{sum_range.low / divisor, sum_range.high / divisor};
}

// Returns false if the mean squares show that the F of `row` is not computed from `error_row`.
bool may_be_denominator(const GridRow& error_row, const GridRow& row, const ResultColumn& column) {
  const CellNumber* f = find_primary_number(row.cells[column.index]);
  const auto numerator = find_mean_square(row, column);
  const auto denominator = find_mean_square(error_row, column);
  if (f == nullptr || f->defect || !numerator || !denominator) return true;
  const ClosedInterval ratio = get_rounding_interval(f->value);
  constexpr double kRelativeTolerance = 0.01;
  return numerator->intersects({(1 - kRelativeTolerance) * ratio.low * denominator->low,
                                (1 + kRelativeTolerance) * ratio.high * denominator->high});
}

}  // namespace

std::vector<TablePanel> find_table_panels(const Paper& paper, const Grid& grid) {
  std::vector<TablePanel> panels;
  const auto is_same_panel = [](const GridRow& a, const GridRow& b) { return a.panel == b.panel; };
  for (const std::span<const GridRow> rows : grid.rows | std::views::chunk_by(is_same_panel)) {
    TablePanel& panel = panels.emplace_back(TablePanel{rows, find_result_columns(paper, grid, rows)});
    panel.rows = find_result_rows(rows, panel.columns);
  }
  return panels;
}

const std::string& get_row_label(const GridRow& row, const ResultColumn& column) {
  return column.label_index ? row.cells[*column.label_index].text : row.label;
}

std::vector<const CellNumber*> find_error_dfs(const TablePanel& panel, const ResultColumn& column) {
  static const auto error_label = Regex::compile_jit(
      R"((?i)^(?:.* )?(?:errors?|residuals?|within(?:[- ](?:groups?|cells?))?)(?: ?\(.*\)| [a-c1-3]| term)?$)");
  std::vector<const CellNumber*> error_dfs(panel.rows.size());
  const GridRow* error_row = nullptr;
  for (std::size_t index = panel.rows.size(); index-- > 0;) {
    const GridRow& row = *panel.rows[index].row;
    if (row.cells[column.index].numbers.empty()) {
      if (error_label.match(get_row_label(row, column))) error_row = &row;
    } else if (error_row != nullptr && may_be_denominator(*error_row, row, column)) {
      error_dfs[index] = find_companion_number(*error_row, column, Quantity::df);
    }
  }
  return error_dfs;
}

}  // namespace referee::paper
