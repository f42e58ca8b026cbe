#include "paper/tables/column_inference.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace referee::paper {
namespace {

constexpr double kMaxMisalignment = 2.5;  // in ems
constexpr std::size_t kMaxInferredColumns = 500;

// The result is empty, at the position for a new column, if `run` overlaps no column.
ColumnRange find_overlapped_columns(std::span<const ColumnExtent> columns, const PositionedWord& run) {
  const auto first = std::ranges::upper_bound(columns, run.left, {}, &ColumnExtent::right);
  const auto end = std::ranges::lower_bound(first, columns.end(), run.right, {}, &ColumnExtent::left);
  return {static_cast<std::size_t>(first - columns.begin()), static_cast<std::size_t>(end - columns.begin())};
}

// Extends the column that `run` overlaps, or adds a column. A run that spans several columns changes nothing.
void add_to_columns(std::vector<ColumnExtent>& columns, const TextRun& run, std::size_t row_index) {
  const auto [first, end] = find_overlapped_columns(columns, run);
  if (end > first + 1 || (first == end && columns.size() == kMaxInferredColumns)) return;
  if (first == end)
    columns.insert(columns.begin() + static_cast<std::ptrdiff_t>(first), {run.left, run.right});
  ColumnExtent& column = columns[first];
  column.left = std::min(column.left, run.left);
  column.right = std::max(column.right, run.right);
  column.rows.push_back(row_index);
  column.number_count += run.is_numeric ? 1 : 0;
}

bool have_common_row(const ColumnExtent& first, const ColumnExtent& second) {
  return std::ranges::any_of(first.rows,
                             [&](std::size_t row) { return std::ranges::binary_search(second.rows, row); });
}

bool have_separate_headings(const ColumnExtent& left, const ColumnExtent& right,
                            std::span<const RunCells> headings) {
  const auto is_separated = [&](const TextRun& first, const TextRun& second) {
    return left.measure_overlap(first) > 0 && right.measure_overlap(second) > 0;
  };
  return std::ranges::any_of(headings, [&](const RunCells& row) {
    return std::ranges::adjacent_find(row, is_separated) != row.end();
  });
}

// Merges adjacent columns that no row uses both of, and that are close or have few cells. Such columns come
// from cells with different alignments, and from cells that are centered between two columns.
void merge_misaligned_columns(std::vector<ColumnExtent>& columns, std::span<const RunCells> headings,
                              double em) {
  for (ColumnExtent& column : columns) std::ranges::sort(column.rows);
  for (std::size_t index = 1; index < columns.size();) {
    ColumnExtent& left = columns[index - 1];
    const ColumnExtent& right = columns[index];
    const double gap = right.left - left.right;
    const bool is_closer_to_next = index + 1 < columns.size() &&
                                   2 * (columns[index + 1].left - right.right) < gap &&
                                   !have_common_row(right, columns[index + 1]);
    const bool is_sparse = 3 * right.rows.size() < left.rows.size() && left.number_count > 0;
    if ((gap > kMaxMisalignment * em && !is_sparse) || is_closer_to_next || have_common_row(left, right) ||
        have_separate_headings(left, right, headings)) {
      ++index;
      continue;
    }
    left.right = right.right;
    left.rows.append_range(right.rows);
    left.number_count += right.number_count;
    std::ranges::sort(left.rows);
    columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

// Splits the first run of `row` if it is a label that only a space separates from a number in one of
// `columns`.
void split_label(const Paper& paper, std::span<const ColumnExtent> columns, RunCells& row) {
  const auto words = row[0].words;
  if (row[0].is_numeric) return;
  for (std::size_t index = std::max(words.size(), 5UZ) - 4; index < words.size(); ++index) {
    const TextRun number = make_run(paper, words.subspan(index));
    const auto [first, end] = find_overlapped_columns(columns, words[index]);
    if (!number.is_numeric || first == end ||
        columns[first].left < words[index - 1].right - words[index].height ||
        (first == 0 && row.size() > columns.size()) ||
        (row.size() > 1 && columns[first].measure_overlap(row[1]) > 0))
      continue;
    row[0] = make_run(paper, words.first(index));
    row.insert(row.begin() + 1, number);
    return;
  }
}

}  // namespace

std::vector<ColumnExtent> infer_columns(const Paper& paper, std::span<RunCells> rows,
                                        std::span<const RunCells> headings, double em) {
  // The rows with the most runs define the columns, so that a spanning cell cannot join two of them.
  std::vector<std::size_t> order(rows.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) {
    return std::ranges::count_if(rows[index], &TextRun::is_numeric);
  });
  std::vector<ColumnExtent> columns;
  const auto add_runs = [&](bool is_numeric) {
    for (const std::size_t index : order) {
      for (const TextRun& run : rows[index]) {
        if (run.is_numeric == is_numeric) add_to_columns(columns, run, index);
      }
    }
  };
  add_runs(true);
  for (RunCells& row : rows) split_label(paper, columns, row);
  // Short labels come first, so that a long label spans from the label column and does not extend another.
  for (const std::size_t index : order) {
    const TextRun& label = rows[index][0];
    if (!label.is_numeric && !columns.empty() && label.left < columns[0].left - em &&
        columns[0].number_count > 1 && label.right < columns[0].left)
      add_to_columns(columns, label, index);
  }
  add_runs(false);
  merge_misaligned_columns(columns, headings, em);
  return columns;
}

ColumnRange find_columns(std::span<const ColumnExtent> columns, const PositionedWord& run) {
  auto [first, end] = find_overlapped_columns(columns, run);
  if (first < end) return {first, end};
  if (first == columns.size() ||
      (first > 0 && run.left - columns[first - 1].right <= columns[first].left - run.right))
    --first;
  return {first, first + 1};
}

}  // namespace referee::paper
