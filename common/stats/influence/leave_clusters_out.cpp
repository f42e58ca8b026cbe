// A cluster's effect is approximated by the sum of its rows' effects. All clusters are refitted if that is
// cheap, and otherwise those with the largest approximate effects.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/influence/influence.hpp"

namespace referee::stats {
namespace {

std::size_t count_cluster_refits(const Refitter& refitter, double largest_shift) {
  const double max_shift = 3 * largest_shift;
  const double margin =
      refitter.is_tested ? std::abs(refitter.compute_threshold_margin(refitter.full_result)) : data::kMissing;
  const bool may_overturn =
      refitter.exceeds_max_shift(max_shift) ||
      std::abs(max_shift) >= margin * get_value(refitter.full_result.std_error).value_or(0);
  return may_overturn ? std::max<std::size_t>(refitter.count_affordable_refits(kExhaustiveWork), 3)
                      : refitter.count_affordable_refits(kRoutineWork);
}

}  // namespace

LeaveClusterOutResult leave_clusters_out(const Refitter& refitter, const RowEffects& effects) {
  const ModelFrame& frame = refitter.model.frame;
  const SharedGroups clusters = frame.select_rows(frame.data->clusters.front());
  std::vector<double> shifts(clusters->count);
  for (std::size_t i = 0; i < clusters->codes.size(); ++i)
    shifts[clusters->codes[i]] += std::isnan(effects.estimate_shifts[i]) ? 0 : effects.estimate_shifts[i];
  std::vector<std::uint32_t> order(clusters->count);
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::uint32_t cluster) { return std::abs(shifts[cluster]); });

  LeaveClusterOutResult result{
      .cluster_count = clusters->count,
      .is_exhaustive = refitter.count_affordable_refits(kExhaustiveWork) >= clusters->count};
  if (!result.is_exhaustive)
    order.resize(std::min(order.size(), count_cluster_refits(refitter, shifts[order.front()])));

  const auto list_indexes = [&](std::size_t rank) {
    std::vector<std::uint32_t> indexes;
    for (std::uint32_t i = 0; i < clusters->codes.size(); ++i) {
      if (clusters->codes[i] == order[rank]) indexes.push_back(i);
    }
    return indexes;
  };
  const auto refits = refitter.run_refits(order.size(), list_indexes);
  result.refit_count = refits.size();
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    shifts[order[rank]] = refits[rank].estimate.value_or(data::kMissing) - refitter.estimate;
    if (const auto kind = refitter.classify_refit(refits[rank]); kind && !result.overturning)
      result.overturning = {*kind, list_indexes(rank).front(), refits[rank]};
  }
  std::erase_if(shifts, [](double shift) { return std::isnan(shift); });
  if (shifts.empty()) return result;
  result.min_estimate = refitter.estimate + std::ranges::min(shifts);
  result.max_estimate = refitter.estimate + std::ranges::max(shifts);
  return result;
}

}  // namespace referee::stats
