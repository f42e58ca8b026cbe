#include "audit/recompute/robustness.hpp"

#include <cmath>
#include <ranges>

#include "audit/recompute/claim_spec.hpp"
#include "stats/influence/influence.hpp"

namespace referee::audit {
namespace {

InfluentialObservation::Kind to_observation_kind(stats::OverturnKind kind) {
  using Kind = InfluentialObservation::Kind;
  switch (kind) {
    case stats::OverturnKind::inestimable: return Kind::inestimable;
    case stats::OverturnKind::significance: return Kind::significance;
    case stats::OverturnKind::sign: return Kind::sign;
    case stats::OverturnKind::size: break;
  }
  return Kind::size;
}

class RobustnessRecorder {
 public:
  RobustnessRecorder(const stats::ModelFrame& frame, const Conventions& conventions)
      : frame_(frame), conventions_(conventions) {}

  [[nodiscard]] RobustnessCheck record_rows(const stats::LeaveOneOutResult& rows) const {
    RobustnessCheck check{.robustness = {.loo_undefined = rows.undefined_count,
                                         .is_exhaustive = rows.is_exhaustive,
                                         .refit_count = rows.refit_count}};
    if (rows.lowest && rows.highest) {
      check.robustness.loo_min = convert_estimate(rows.lowest->estimate);
      check.robustness.loo_max = convert_estimate(rows.highest->estimate);
      check.highlights.extreme_indexes = {rows.lowest->index, rows.highest->index};
    }
    if (rows.overturning) {
      check.robustness.influential_row = make_observation(*rows.overturning);
      check.highlights.marked_index = rows.overturning->index;
      check.highlights.estimate_without_marked = rows.overturning->refit.estimate;
    }
    return check;
  }

  [[nodiscard]] ClusterInfluence record_clusters(const stats::LeaveClusterOutResult& clusters) const {
    ClusterInfluence record{.count = clusters.cluster_count,
                            .min = convert_estimate(clusters.min_estimate),
                            .max = convert_estimate(clusters.max_estimate),
                            .is_exhaustive = clusters.is_exhaustive,
                            .refit_count = clusters.refit_count};
    if (!clusters.overturning) return record;
    std::string label;
    for (const data::Column& column : frame_.data->first_cluster_columns)
      label += (label.empty() ? "" : ", ") +
               stats::get_level_name(column, frame_.get_table_row(clusters.overturning->index));
    record.influential_cluster.emplace(make_observation(*clusters.overturning)).label = label;
    return record;
  }

  [[nodiscard]] InfluentialSubset record_subset(const stats::OverturningSubset& subset) const {
    constexpr int kMaxListedRows = 100;
    InfluentialSubset record{.count = subset.table_rows.size(),
                             .kind = to_observation_kind(subset.kind),
                             .estimate = convert_estimate(subset.refit.estimate),
                             .p = subset.refit.p};
    for (const std::uint32_t row : subset.table_rows | std::views::take(kMaxListedRows))
      record.rows.push_back(row + 1);
    return record;
  }

 private:
  [[nodiscard]] std::optional<double> convert_estimate(std::optional<double> estimate) const {
    const double converted = estimate ? to_printed_units(*estimate, conventions_) : data::kMissing;
    return std::isfinite(converted) ? std::optional(converted) : std::nullopt;
  }

  [[nodiscard]] InfluentialObservation make_observation(const stats::OverturningRefit& overturning) const {
    const std::size_t row = frame_.get_table_row(overturning.index);
    const data::RowLocation location = frame_.data->table->locate_row(row);
    return {to_observation_kind(overturning.kind),
            row + 1,
            location.line,
            location.label,
            convert_estimate(overturning.refit.estimate),
            overturning.refit.p};
  }

  const stats::ModelFrame& frame_;
  const Conventions& conventions_;
};

}  // namespace

RobustnessCheck check_robustness(stats::FittedModel& model, const ClaimEstimate& estimate,
                                 const Claim& claim) {
  const stats::InferenceOptions options = make_inference_options(claim);
  stats::TermResult tested = estimate.term;
  stats::add_test(tested, options.test);
  const stats::Refitter refitter(model, estimate.term_index, options, tested,
                                 {paper::kSignificanceLevel, kFragileShift});
  const RobustnessRecorder recorder(model.frame, claim.conventions);

  stats::LeaveOneOutResult rows = stats::leave_one_out(refitter);
  RobustnessCheck check = recorder.record_rows(rows);
  if (!model.frame.data->clusters.empty())
    check.robustness.clusters = recorder.record_clusters(stats::leave_clusters_out(refitter, rows.effects));
  if (const auto subset = stats::find_overturning_subset(refitter, std::move(rows.effects)))
    check.robustness.influential_subset = recorder.record_subset(*subset);
  return check;
}

}  // namespace referee::audit
