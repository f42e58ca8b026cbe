// The effect of deleting each row on one term. An estimator may supply it in closed form, to save refits.
#pragma once

#include <cmath>
#include <functional>
#include <span>

namespace referee::stats {

struct Deletion {
  double shift = 0;      // of the estimate; NaN if the row need not be considered
  double statistic = 0;  // the predicted test statistic without the row
  // The true statistic lies between these, which may be in either order.
  double first_bound = 0;
  double second_bound = 0;
  bool needs_refit = false;   // the prediction is unreliable
  bool reduces_rank = false;  // the row has a parameter to itself, on which the term does not depend
};

struct Influence {
  // Fills `deletions` for at most kBlockRows rows, from frame index `first`. Any thread may call it.
  std::function<void(std::size_t first, std::span<Deletion> deletions)> fill_block;
  bool has_exact_shifts = true;
  bool has_guaranteed_bounds = true;
  bool needs_all_refits = false;  // the predictions only rank the rows
  // The range of the test's degrees of freedom after one deletion.
  double min_df = 0;
  double max_df = 0;
};

inline Deletion make_exact_deletion(double shift, double statistic) {
  if (!std::isfinite(shift) || !std::isfinite(statistic)) return {.needs_refit = true};
  const double margin = 1e-7 * std::abs(statistic);
  return {shift, statistic, statistic - margin, statistic + margin};
}

// Makes an Influence::fill_block from a function of one frame index.
template <class Function>
auto make_block_filler(Function compute_deletion) {
  return [compute_deletion = std::move(compute_deletion)](std::size_t first, std::span<Deletion> deletions) {
    for (std::size_t i = 0; i < deletions.size(); ++i) deletions[i] = compute_deletion(first + i);
  };
}

}  // namespace referee::stats
