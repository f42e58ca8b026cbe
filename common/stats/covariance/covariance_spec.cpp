#include "stats/covariance/covariance_spec.hpp"

#include <algorithm>
#include <cmath>

namespace referee::stats {

double SampleCounts::get_test_df(const CovarianceSpec& spec) const {
  return std::holds_alternative<ClusterCovariance>(spec) ? std::ranges::min(clusters) - 1 : get_residual_df();
}

std::vector<double> SampleCounts::compute_corrections(const CovarianceSpec& spec,
                                                      CountReduction reduction) const {
  const double n = rows - reduction.rows;
  const double df = get_residual_df() - reduction.rows + reduction.rank;
  if (const auto* classical = std::get_if<ClassicalCovariance>(&spec))
    return {1 / (classical->divides_by_n ? n : df)};
  if (const auto* hc = std::get_if<HcCovariance>(&spec))
    return {hc->type != HcCovariance::Type::hc1 ? 1 : n / (hc->corrects_for_rank ? df : n - 1)};
  if (const auto* hac = std::get_if<HacCovariance>(&spec)) return {hac->corrects_for_rank ? n / df : 1};

  const auto& cluster = std::get<ClusterCovariance>(spec);
  const double rank_factor =
      cluster.corrects_for_rank ? (n - 1) / (df + (cluster.counts_nested_effects ? 0 : nested_rank)) : 1;
  std::vector<double> factors;
  for (const double dimension_count : clusters) {
    const double count =
        (cluster.uses_min_cluster_count ? std::ranges::min(clusters) : dimension_count) - reduction.clusters;
    const double factor = count / (count - 1) * rank_factor;
    factors.push_back(factors.size() == 2 ? -factor : factor);
  }
  return factors;
}

double SampleCounts::compute_hc_inflation(HcCovariance::Type type, double leverage) const {
  if (!uses_leverage(type)) return 1;
  const double one_minus_leverage = 1 - leverage;
  if (one_minus_leverage < kUnitLeverageTolerance) return 0;
  if (type == HcCovariance::Type::hc4)
    return std::pow(one_minus_leverage, -std::min(4.0, leverage * rows / rank));
  return 1 / (type == HcCovariance::Type::hc2 ? one_minus_leverage : one_minus_leverage * one_minus_leverage);
}

}  // namespace referee::stats
