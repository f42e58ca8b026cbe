#include "paper/tables/number_clusters.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

namespace referee::paper {
namespace {

// Distances, in ems.
constexpr double kMaxVerticalLink = 14;
constexpr double kMaxHorizontalLink = 12;
constexpr double kMaxRowGap = 5;

class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size) : parents_(size) { std::ranges::iota(parents_, 0); }

  std::size_t find_root(std::size_t index) {
    while (parents_[index] != index) index = parents_[index] = parents_[parents_[index]];
    return index;
  }
  void merge_sets(std::size_t first, std::size_t second) { parents_[find_root(first)] = find_root(second); }

 private:
  std::vector<std::size_t> parents_;
};

// Returns the connected components of `numbers`, which is sorted by `y`. A number is connected to the others
// of its line in the text, which separates tables that are side by side, and to the next number below it.
std::vector<RunList> connect_numbers(const RunList& numbers) {
  DisjointSets sets(numbers.size());
  std::map<std::size_t, std::vector<std::size_t>> indexes_by_line;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    auto& line = indexes_by_line[numbers[i]->line];
    line.push_back(i);
    sets.merge_sets(i, line[0]);
  }
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const TextRun& upper = *numbers[i];
    const bool is_alone = indexes_by_line[upper.line].size() == 1;
    for (std::size_t j = i + 1;
         j < numbers.size() && numbers[j]->y < upper.y + (kMaxVerticalLink * upper.height); ++j) {
      const TextRun& other = *numbers[j];
      const double gap = std::max(other.left - upper.right, upper.left - other.right) / upper.height;
      // Some programs emit a table column by column.
      const bool is_beside = is_alone && other.y - upper.y < 0.3 * upper.height && gap < kMaxHorizontalLink &&
                             indexes_by_line[other.line].size() == 1;
      if (gap < 0.5 || is_beside) sets.merge_sets(i, j);
      if (gap < 0.5) break;
    }
  }
  std::map<std::size_t, RunList> components;
  for (std::size_t i = 0; i < numbers.size(); ++i) components[sets.find_root(i)].push_back(numbers[i]);
  return components | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
}

class ClusterFinder {
 public:
  ClusterFinder(const Paper& paper, const RunPage& page, const RunList& sorted_runs)
      : paper_(paper), page_(page), sorted_runs_(sorted_runs) {}

  std::vector<TableBounds> find_clusters() && {
    RunList numbers;
    std::ranges::copy_if(sorted_runs_, std::back_inserter(numbers), &TextRun::is_numeric);
    for (const RunList& component : connect_numbers(numbers)) {
      if (component.size() < 2) continue;
      // Tables that are side by side may have been connected through a wider table above them.
      for (const RunList& part : split_at_separators(component)) {
        for (const RunList& cluster : connect_numbers(part)) add_cluster(cluster);
      }
    }
    return clusters_ | std::views::values | std::ranges::to<std::vector>();
  }

 private:
  void add_cluster(const RunList& numbers) {
    if (numbers.size() < 2) return;
    clusters_.emplace(std::ranges::min(numbers, std::less())->span.start, measure_bounds(numbers));
  }

  // Returns the left edge of the nearest run to the left of `number` on the page, or else that of `number`.
  [[nodiscard]] double find_label_left(const TextRun& number, double data_left) const {
    const double tolerance = 0.4 * number.height;
    const TextRun* label = nullptr;
    for (auto run = std::ranges::lower_bound(sorted_runs_, number.y - tolerance, {}, &TextRun::y);
         run != sorted_runs_.end() && (*run)->y < number.y + tolerance; ++run) {
      if ((*run)->right < data_left && (label == nullptr || (*run)->right > label->right)) label = *run;
    }
    return label != nullptr && label->words.size() < 7 ? label->left : number.left;
  }

  [[nodiscard]] TableBounds measure_bounds(const RunList& numbers) const {
    auto heights = numbers | std::views::transform(&TextRun::height) | std::ranges::to<std::vector>();
    std::ranges::nth_element(heights, heights.begin() + (std::ssize(heights) / 2));
    const double data_left = std::ranges::min(numbers, {}, &TextRun::left)->left;
    TableBounds bounds{data_left,          data_left,         data_left,
                       numbers.front()->y, numbers.back()->y, heights[heights.size() / 2]};
    for (const TextRun* number : numbers) {
      const auto line = std::ranges::equal_range(page_.runs, number->line, {}, &TextRun::line);
      bounds.left = std::min(bounds.left, line.front().left);
      bounds.right = std::max({bounds.right, line.back().right, number->right});
    }
    // Row labels may be numbers too, but seldom decimals.
    RunList decimals;
    std::ranges::copy_if(numbers, std::back_inserter(decimals),
                         [&](const TextRun* run) { return paper_[run->span].contains('.'); });
    if (4 * decimals.size() > 3 * numbers.size())
      bounds.data_left = std::ranges::min(decimals, {}, &TextRun::left)->left;
    if (bounds.left < bounds.data_left) return bounds;
    for (const TextRun* number : numbers | std::views::take(200))
      bounds.left = std::min(bounds.left, find_label_left(*number, data_left));
    return bounds;
  }

  // Splits `numbers` at captions, notes, paragraphs and wide vertical gaps.
  [[nodiscard]] std::vector<RunList> split_at_separators(const RunList& numbers) const {
    const TableBounds bounds = measure_bounds(numbers);
    const std::vector<RunRow> rows = list_run_rows(paper_, sorted_runs_, bounds, 0);
    std::vector<RunList> parts(1);
    auto next = numbers.begin();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const RunRowKind kind = rows[i].kind;
      const bool is_separator =
          kind == RunRowKind::prose ? i > 0 && rows[i - 1].kind == kind : kind != RunRowKind::other;
      if (is_separator || (i > 0 && rows[i].y - rows[i - 1].y > kMaxRowGap * bounds.em)) parts.emplace_back();
      for (; next != numbers.end() && (i + 1 == rows.size() || (*next)->y < rows[i + 1].y); ++next) {
        if (!is_separator) parts.back().push_back(*next);
      }
    }
    return parts;
  }

  const Paper& paper_;
  const RunPage& page_;
  const RunList& sorted_runs_;
  std::map<std::size_t, TableBounds> clusters_;  // by the offset of the first number
};

}  // namespace

std::vector<TableBounds> find_number_clusters(const Paper& paper, const RunPage& page,
                                              const RunList& sorted_runs) {
  return ClusterFinder(paper, page, sorted_runs).find_clusters();
}

}  // namespace referee::paper
