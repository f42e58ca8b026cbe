// Three searches for rows whose deletion overturns a result. Each reports only what a refit has confirmed.
// Indexes are frame indexes, and estimates are in the model's own units.
#pragma once

#include "stats/influence/refitter.hpp"

namespace referee::stats {

// The change that deleting each row makes: refitted if that was done, and otherwise predicted.
struct RowEffects {
  data::Numbers estimate_shifts;  // NaN where the row need not be considered
  data::Numbers statistic_shifts;
};

struct OverturningRefit {
  OverturnKind kind;
  std::size_t index;  // of the deleted row, or of the deleted cluster's first row
  Refit refit;
};

struct ExtremeEstimate {
  double estimate;
  std::size_t index;
};

struct LeaveOneOutResult {
  std::optional<ExtremeEstimate> lowest;
  std::optional<ExtremeEstimate> highest;
  std::size_t undefined_count = 0;              // rows without which the whole model cannot be fitted
  std::optional<OverturningRefit> overturning;  // the one that moves the estimate most
  bool is_exhaustive = true;                    // else the rows were only ranked by approximate influence
  std::size_t refit_count = 0;
  RowEffects effects;
};

struct LeaveClusterOutResult {
  std::size_t cluster_count = 0;
  std::optional<double> min_estimate;
  std::optional<double> max_estimate;
  std::optional<OverturningRefit> overturning;
  bool is_exhaustive = false;  // else the range is approximate
  std::size_t refit_count = 0;
};

struct OverturningSubset {
  OverturnKind kind;  // sign or significance
  data::Indexes table_rows;
  Refit refit;
};

LeaveOneOutResult leave_one_out(const Refitter& refitter);
// Deletes each cluster of the frame's first cluster dimension.
LeaveClusterOutResult leave_clusters_out(const Refitter& refitter, const RowEffects& effects);
// Searches greedily for a small set of at most 1% of the rows. A smaller set may exist.
std::optional<OverturningSubset> find_overturning_subset(const Refitter& refitter, RowEffects effects);

}  // namespace referee::stats
