#include "audit/alignment/matrix.hpp"

#include <algorithm>
#include <utility>

namespace referee::audit::alignment {
namespace {

void remove_empty_lines(Matrix& matrix, std::size_t axis) {
  std::vector<MatrixLine>& lines = matrix.lines.at(axis);
  std::vector<std::size_t> new_indexes(lines.size(), kNoIndex);
  for (const MatrixEntry& entry : matrix.entries) new_indexes[entry.position.at(axis)] = 0;
  std::vector<MatrixLine> retained;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (new_indexes[i] == kNoIndex) continue;
    new_indexes[i] = retained.size();
    retained.push_back(std::move(lines[i]));
  }
  lines = std::move(retained);
  for (MatrixEntry& entry : matrix.entries) entry.position.at(axis) = new_indexes[entry.position.at(axis)];
  std::unordered_map<const Label*, std::size_t> label_counts;
  double factor_count = 0;
  for (const MatrixLine& line : lines) {
    ++label_counts[line.label];
    factor_count += 1 / static_cast<double>(line.level_count);
  }
  for (MatrixLine& line : lines) {
    line.choice_count = std::max(1.0, factor_count * static_cast<double>(line.level_count));
    line.label_count = label_counts[line.label];
    for (std::size_t& peer : line.peers) peer = peer == kNoIndex ? peer : new_indexes[peer];
  }
}

}  // namespace

void Matrix::build_index() {
  remove_empty_lines(*this, kRowAxis);
  remove_empty_lines(*this, kColumnAxis);
  if (!std::ranges::is_sorted(entries, {}, &MatrixEntry::position))
    std::ranges::stable_sort(entries, {}, &MatrixEntry::position);
  std::vector<std::pair<double, std::size_t>> values;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    for (const std::size_t axis : {kRowAxis, kColumnAxis})
      lines.at(axis)[entries[i].position.at(axis)].entries.push_back(i);
    if (entries[i].value.bound == Value::Bound::none) values.emplace_back(entries[i].value.center, i);
  }
  std::ranges::sort(values);
  for (const auto& value : values) entries_by_value.push_back(value.second);
}

const MatrixEntry* Matrix::find_entry(std::size_t axis, std::size_t line, std::size_t cross_line) const {
  const std::vector<std::size_t>& indexes = lines.at(axis)[line].entries;
  const auto get_cross_line = [&](std::size_t index) { return entries[index].position.at(1 - axis); };
  const auto found = std::ranges::lower_bound(indexes, cross_line, {}, get_cross_line);
  return found != indexes.end() && get_cross_line(*found) == cross_line ? &entries[*found] : nullptr;
}

bool Matrix::has_value_near(const MatrixEntry& printed) const {
  const auto get_center = [&](std::size_t index) { return entries[index].value.center; };
  return std::ranges::any_of(kTransformations, [&](Transformation transformation) {
    if (!printed.allowed.contains(transformation)) return false;
    const auto [low, high] = get_search_interval(printed.value, transformation);
    const auto first = std::ranges::lower_bound(entries_by_value, low, {}, get_center);
    return first != entries_by_value.end() && get_center(*first) <= high;
  });
}

std::vector<std::size_t> Matrix::find_agreeing_entries(const MatrixEntry& printed,
                                                       std::size_t max_count) const {
  std::vector<std::size_t> agreeing;
  if (printed.value.bound != Value::Bound::none) return agreeing;
  const auto get_center = [&](std::size_t index) { return entries[index].value.center; };
  for (const Transformation transformation : kTransformations) {
    if (!printed.allowed.contains(transformation)) continue;
    const auto [low, high] = get_search_interval(printed.value, transformation);
    const auto first = std::ranges::lower_bound(entries_by_value, low, {}, get_center);
    const auto last = std::ranges::upper_bound(first, entries_by_value.end(), high, {}, get_center);
    if (std::cmp_greater(last - first, max_count)) continue;
    for (const std::size_t index : std::span(first, last)) {
      if (compare_values(printed.value, apply_transformation(transformation, entries[index].value)) ==
          ValueComparison::agrees)
        agreeing.push_back(index);
    }
  }
  return agreeing;
}

std::pair<double, double> get_search_interval(const Value& printed, Transformation transformation) {
  const double radius = 1.11 * printed.radius;
  return {invert_transformation(transformation, printed.center - radius),
          invert_transformation(transformation, printed.center + radius)};
}

}  // namespace referee::audit::alignment
