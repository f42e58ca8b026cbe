// Refits a model without some rows, and decides whether that overturns one term's result.
#pragma once

#include "stats/postestimation/fitted_model.hpp"

namespace referee::stats {

// Budgets, in multiplications.
inline constexpr double kExhaustiveWork = 2e8;  // all refits are made if they cost at most this
inline constexpr double kRoutineWork = 3e7;     // for refits that are not expected to overturn the result
inline constexpr double kDecisiveWork = 1e10;   // for those that might; it is a few seconds

struct OverturnCriteria {
  double significance_level;
  // A significant estimate may move by less than this fraction of itself, or of its standard error if larger.
  double max_relative_shift;
};

enum class OverturnKind : std::uint8_t { inestimable, significance, sign, size };

struct Refit {
  bool is_estimable = false;
  std::size_t rank = 0;
  std::optional<double> estimate;
  std::optional<double> statistic;
  std::optional<double> p;
};

Refit summarize_refit(const TermResult& result);

class Refitter {
 public:
  // `full_result` is model.test_term(term_index, options). The references must outlive the Refitter.
  Refitter(FittedModel& model, std::size_t term_index, const InferenceOptions& options,
           const TermResult& full_result, OverturnCriteria criteria);

  // Refits without the rows at those frame indexes.
  [[nodiscard]] Refit refit_without(std::span<const std::uint32_t> indexes) const;
  // Makes `count` refits in parallel. Refit i omits the frame indexes `list_indexes(i)`.
  [[nodiscard]] std::vector<Refit> run_refits(
      std::size_t count, const std::function<std::vector<std::uint32_t>(std::size_t)>& list_indexes) const;
  // Returns the index of the term in `refit`, which may have fewer parameters.
  [[nodiscard]] std::size_t find_term_in(const FittedModel& refit) const;
  // Returns the number of refits that cost at most `work` multiplications.
  [[nodiscard]] std::size_t count_affordable_refits(double work) const {
    return static_cast<std::size_t>(work / refit_work_);
  }

  [[nodiscard]] bool exceeds_max_shift(double shift) const {
    return is_significant && std::abs(shift) >= max_shift_;
  }
  [[nodiscard]] bool changes_significance(const Refit& refit) const {
    return (refit.p.value_or(1) < significance_level_) != is_significant;
  }
  // Returns nullopt if `refit` does not overturn the result.
  [[nodiscard]] std::optional<OverturnKind> classify_refit(const Refit& refit) const;
  // Returns by how much the oriented statistic of `result` exceeds its rejection threshold.
  [[nodiscard]] double compute_threshold_margin(const TermResult& result) const;
  [[nodiscard]] double compute_threshold(const Distribution& distribution) const {
    return compute_rejection_threshold(distribution, options.test.tail, significance_level_);
  }

  FittedModel& model;
  const std::size_t term_index;
  const InferenceOptions& options;
  const TermResult& full_result;
  const double estimate;   // of `full_result`, or 0
  const double statistic;  // likewise
  const bool is_tested;
  const bool is_significant;

 private:
  [[nodiscard]] Refit refit_frame(const ModelFrame& frame) const;

  double significance_level_;
  double max_shift_;
  double refit_work_;
};

}  // namespace referee::stats
