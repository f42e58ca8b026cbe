// Pearson's test of independence, from one row for each unit. With one variable, it tests for equal
// proportions.
#include <algorithm>
#include <cmath>
#include <utility>

#include "stats/design/variable_list.hpp"
#include "stats/estimators/estimator.hpp"

namespace referee::stats {
namespace {

class ContingencyTable {
 public:
  ContingencyTable(const ModelFrame& frame, const ModelSpec& spec)
      : cell_indexes_(frame.size(), 0), uses_yates_correction_(spec.options.variant == "yates") {
    constexpr std::size_t kMaxCells = 1'000'000;
    for (const ListedVariable& variable : list_variables(frame, spec)) {
      const Groups groups = group_values(*frame.select_rows(variable.column->values));
      if (groups.count < 2)
        throw make_input_error("model.no_variation",
                               fmt::format("`{}` has only one level here", variable.name),
                               "check the `subset`");
      height_ = std::exchange(width_, groups.count);
      if (height_ * width_ > kMaxCells)
        throw make_input_error(
            "model.too_wide",
            fmt::format("the table of {} by {} levels has more than the limit of 1,000,000 cells", height_,
                        width_),
            "check that both variables are categories");
      for (std::size_t i = 0; i < cell_indexes_.size(); ++i)
        cell_indexes_[i] = static_cast<std::uint32_t>((cell_indexes_[i] * width_) + groups.codes[i]);
    }
    counts_.resize(height_ * width_);
    for (const std::uint32_t cell : cell_indexes_) ++counts_[cell];
  }

  [[nodiscard]] TermResult test_independence() const {
    const double statistic = compute_statistic(counts_);
    const auto row_count = static_cast<double>(cell_indexes_.size());
    return {.statistic = Approximation{statistic, 1e-14 * (statistic + std::sqrt(statistic * row_count))},
            .df = Approximation{get_df()},
            .observation_count = row_count,
            .rank = height_ + width_,
            .distribution = {Distribution::Family::chi_square, get_df()}};
  }

  // All the rows of a cell have the same effect.
  [[nodiscard]] Influence compute_influence() const {
    const bool is_small = counts_.size() <= 10'000;
    std::vector<double> statistics(counts_.size(), data::kMissing);
    std::vector<double> counts = counts_;
    for (std::size_t cell = 0; cell < counts.size() && is_small; ++cell) {
      if (counts[cell]-- > 0) statistics[cell] = compute_statistic(counts);
      ++counts[cell];
    }
    const auto compute_deletion = [this, statistics](std::size_t index) {
      return make_exact_deletion(0, statistics[cell_indexes_[index]]);
    };
    return {.fill_block = make_block_filler(compute_deletion), .min_df = get_df(), .max_df = get_df()};
  }

 private:
  [[nodiscard]] double get_df() const {
    return static_cast<double>(std::max<std::size_t>(height_ - 1, 1) * (width_ - 1));
  }

  // Returns NaN if a level is empty.
  [[nodiscard]] double compute_statistic(std::span<const double> counts) const {
    std::vector<double> row_totals(height_);
    std::vector<double> column_totals(width_);
    double total = 0;
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
      row_totals[cell / width_] += counts[cell];
      column_totals[cell % width_] += counts[cell];
      total += counts[cell];
    }
    if (std::ranges::min(row_totals) == 0 || std::ranges::min(column_totals) == 0) return data::kMissing;
    const double correction = uses_yates_correction_ && height_ == 2 && width_ == 2 ? 0.5 : 0;
    long double sum = 0;
    for (std::size_t cell = 0; cell < counts.size(); ++cell) {
      const double expected = height_ == 1 ? total / static_cast<double>(width_)
                                           : row_totals[cell / width_] * column_totals[cell % width_] / total;
      sum += std::pow(std::max(std::abs(counts[cell] - expected) - correction, 0.0), 2) / expected;
    }
    return static_cast<double>(sum);
  }

  data::Indexes cell_indexes_;  // by frame index
  bool uses_yates_correction_;
  std::size_t height_ = 1;
  std::size_t width_ = 1;
  std::vector<double> counts_;
};

FitResult fit_chi_square(const ModelFrame& frame, const ModelSpec& spec) {
  const auto table = std::make_shared<const ContingencyTable>(frame, spec);
  return {.tests = {table->test_independence()},
          .compute_influence = [table](std::size_t /*term_index*/) { return table->compute_influence(); }};
}

}  // namespace

Estimator make_chi_square_estimator() {
  return {.name = "chi-square",
          .variants = {"plain", "yates"},
          .test_kind = TestKind::chi_square,
          .validate = [](const ModelSpec& spec) { require_variable_list(spec, 1, 2, "~ a + b"); },
          .fit = fit_chi_square};
}

}  // namespace referee::stats
