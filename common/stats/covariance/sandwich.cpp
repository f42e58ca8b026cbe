// The caches of a Sandwich, and the standard error of one coefficient.
#include "stats/covariance/sandwich.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "stats/estimators/linear_fit.hpp"

namespace referee::stats {
namespace {

ScoreSums sum_row_scores(const CoefficientScores& scores, const SampleCounts& counts, HcCovariance::Type type,
                         std::span<const double> leverages) {
  const RowPartition partition(scores.weights.size(), 10);
  std::vector<ScoreSums> chunks(partition.count_chunks());
  partition.for_each_chunk([&](std::size_t chunk_index, std::size_t first, std::size_t end) {
    ScoreSums chunk;
    for (std::size_t i = first; i < end; ++i) {
      const double score = scores.weights[i] * scores.residuals[i];
      chunk.max_weight_norm = std::max(chunk.max_weight_norm, std::abs(scores.weights[i]));
      chunk.max_residual_norm = std::max(chunk.max_residual_norm, std::abs(scores.residuals[i]));
      if (leverages.empty()) {
        chunk.sum_of_squares += score * score;
        continue;
      }
      chunk.sum_of_squares += score * score * counts.compute_hc_inflation(type, leverages[i]);
      if (1 - leverages[i] >= kUnitLeverageTolerance)
        chunk.max_leverage = std::max(chunk.max_leverage, leverages[i]);
    }
    chunks[chunk_index] = chunk;
  });
  ScoreSums total;
  for (const ScoreSums& chunk : chunks) {
    total.sum_of_squares += chunk.sum_of_squares;
    for (const auto maximum :
         {&ScoreSums::max_weight_norm, &ScoreSums::max_residual_norm, &ScoreSums::max_leverage})
      total.*maximum = std::max(total.*maximum, chunk.*maximum);
  }
  return total;
}

ScoreSums sum_cluster_scores(const CoefficientScores& scores, const Groups& clusters) {
  const auto add_chunk = [&](Matrix& table, std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      double* cluster_totals = table[clusters.codes[i]];
      cluster_totals[0] += scores.weights[i] * scores.residuals[i];
      cluster_totals[1] += scores.weights[i] * scores.weights[i];
      cluster_totals[2] += scores.residuals[i] * scores.residuals[i];
    }
  };
  const Matrix totals =
      RowPartition(scores.weights.size(), 10, 4 * clusters.count).sum_chunks(3, clusters.count, add_chunk);
  ScoreSums sums;
  for (std::size_t cluster = 0; cluster < clusters.count; ++cluster) {
    sums.sum_of_squares += std::pow(sums.by_cluster.emplace_back(totals[cluster][0]), 2);
    sums.max_weight_norm = std::max(sums.max_weight_norm, std::sqrt(totals[cluster][1]));
    sums.max_residual_norm = std::max(sums.max_residual_norm, std::sqrt(totals[cluster][2]));
  }
  return sums;
}

ScoreSums sum_lagged_scores(const CoefficientScores& scores, const HacCovariance& hac) {
  ScoreSums sums = sum_row_scores(scores, {}, HcCovariance::Type::hc0, {});
  data::Numbers products = scores.weights;
  multiply_elementwise(products.data(), scores.residuals.data(), products.size());
  for (std::size_t lag = 1; lag <= hac.max_lag && lag < products.size(); ++lag)
    sums.sum_of_squares +=
        2 * hac.get_lag_weight(lag) * compute_dot(products.data(), &products[lag], products.size() - lag);
  // The matrix of Bartlett weights has no eigenvalue above max_lag + 1.
  const double amplification = std::sqrt(static_cast<double>(hac.max_lag + 1));
  sums.max_weight_norm *= amplification;
  sums.max_residual_norm *= amplification;
  return sums;
}

// `root_error` bounds the error of the square root of `square`. Returns the bound for `square` itself.
double bound_squared_error(double square, double root_error) {
  return root_error * (root_error + (2 * std::sqrt(square)));
}

}  // namespace

void Sandwich::require_support(const CovarianceSpec& spec) const {
  const std::size_t dimension_count = frame_.data->clusters.size();
  if (std::holds_alternative<ClusterCovariance>(spec) && (dimension_count == 0 || dimension_count > 2))
    throw make_input_error("model.unsupported",
                           fmt::format("clustered errors take one or two variables, not {}", dimension_count),
                           "name them, like `cluster: state + year`");
  if (!uses_leverage(spec) || (fit_.linear && fit_.linear->has_exact_leverage())) return;
  throw make_input_error("model.unsupported",
                         fmt::format("HC{} is not supported {}", std::to_underlying(get_hc_type(spec)),
                                     fit_.linear ? "where a second fixed effect has over 1,000 levels"
                                                 : "for a method that has no leverages"),
                         "use HC1 or clusters");
}

const std::vector<SharedGroups>& Sandwich::get_clusters() {
  if (!clusters_.empty()) return clusters_;
  for (const auto& groups : frame_.data->clusters) clusters_.push_back(frame_.select_rows(groups));
  for (const auto& groups : frame_.data->absorbed_effects) {
    const SharedGroups effect = frame_.select_rows(groups);
    if (std::ranges::any_of(clusters_, [&](const auto& dimension) { return is_nested(*effect, *dimension); }))
      nested_rank_ += effect->count - 1;
  }
  // Fixed effects that are also nested in one another must be subtracted only once.
  if (fit_.linear && nested_rank_ > 0)
    nested_rank_ = std::min(nested_rank_, fit_.linear->get_absorption()->rank - 1);
  if (clusters_.size() == 2)
    clusters_.push_back(std::make_shared<const Groups>(cross_groups(*clusters_[0], *clusters_[1])));
  return clusters_;
}

SampleCounts Sandwich::get_counts(const CovarianceSpec& spec) {
  SampleCounts counts{static_cast<double>(frame_.size()), static_cast<double>(fit_.rank)};
  if (!std::holds_alternative<ClusterCovariance>(spec)) return counts;
  for (const auto& dimension : get_clusters())
    counts.clusters.push_back(static_cast<double>(dimension->count));
  counts.nested_rank = static_cast<double>(nested_rank_);
  return counts;
}

double Sandwich::get_residual_sum_of_squares() const {
  if (!fit_.linear)
    throw make_internal_error("an estimated dispersion needs FitResult::linear, which is null");
  return fit_.linear->get_residual_sum_of_squares();
}

CoefficientScores Sandwich::project_scores(std::size_t term_index) {
  if (const auto& linear = fit_.linear) {
    // Unless this is a refit, influence will need the leverages, which cost least in this same pass.
    return {linear->compute_response_weights(term_index, !frame_.is_refit), linear->get_residuals(),
            linear->solver.compute_unscaled_variance(term_index), linear->residual_error_bound};
  }
  const double* bread_row = (*fit_.bread)[term_index];
  const BlockedColumns& scores = *fit_.scores;
  data::Numbers weights(frame_.size(), 0.0);
  RowPartition(frame_.size(), 8 * scores.column_count)
      .for_each_chunk([&](std::size_t /*chunk_index*/, std::size_t begin, std::size_t end) {
        scores.for_each_block(begin, end, [&](std::size_t first, std::size_t size, Matrix& block) {
          for (std::size_t j = 0; j < scores.column_count; ++j)
            add_scaled(&weights[first], bread_row[j], block[j], size);
        });
      });
  unit_residuals_.resize(frame_.size(), 1.0);
  return {std::move(weights), unit_residuals_, bread_row[term_index], fit_.relative_error_bound};
}

const CoefficientScores& Sandwich::get_scores(std::size_t term_index) {
  if (cached_term_index_ == term_index) return scores_;
  cached_term_index_.reset();
  sums_.clear();
  scores_ = {};  // releases the previous term's memory first
  scores_ = project_scores(term_index);
  cached_term_index_ = term_index;
  return scores_;
}

const std::vector<ScoreSums>& Sandwich::get_sums(std::size_t term_index, const CovarianceSpec& spec) {
  const CoefficientScores& scores = get_scores(term_index);
  const auto* hac = std::get_if<HacCovariance>(&spec);
  const auto type = uses_leverage(spec) ? get_hc_type(spec) : HcCovariance::Type::hc0;
  auto& sums = sums_[{spec.index(), hac != nullptr ? hac->max_lag : std::to_underlying(type)}];
  if (!sums.empty()) return sums;
  if (hac != nullptr) {
    sums.push_back(sum_lagged_scores(scores, *hac));
  } else if (std::holds_alternative<HcCovariance>(spec)) {
    sums.push_back(
        sum_row_scores(scores, get_counts(spec), type,
                       uses_leverage(type) ? fit_.linear->get_leverage() : std::span<const double>()));
  } else if (std::holds_alternative<ClusterCovariance>(spec)) {
    for (const auto& dimension : get_clusters()) sums.push_back(sum_cluster_scores(scores, *dimension));
  }
  return sums;
}

std::optional<Approximation> Sandwich::compute_std_error(std::size_t term_index, const CovarianceSpec& spec,
                                                         bool estimates_dispersion) {
  require_support(spec);
  const CoefficientScores& scores = get_scores(term_index);
  const double unscaled_error = std::sqrt(scores.unscaled_variance);
  const bool is_classical = std::holds_alternative<ClassicalCovariance>(spec);
  if (is_classical && has_fixed_dispersion(estimates_dispersion))
    return Approximation{unscaled_error, unscaled_error * fit_.relative_error_bound};
  const SampleCounts counts = get_counts(spec);
  if (counts.get_residual_df() < 1 || counts.get_test_df(spec) < 1) return std::nullopt;

  const auto corrections = counts.compute_corrections(spec);
  double variance = 0;
  double variance_error = 0;
  if (is_classical) {
    variance = scores.unscaled_variance * get_residual_sum_of_squares() * corrections[0];
    variance_error = bound_squared_error(
        variance, std::sqrt(scores.unscaled_variance * corrections[0]) * scores.residual_error_bound);
  }
  for (const auto& [correction, sums] : std::views::zip(corrections, get_sums(term_index, spec))) {
    const double root_error =
        std::sqrt(std::abs(correction) * counts.compute_hc_inflation(get_hc_type(spec), sums.max_leverage)) *
        ((sums.max_weight_norm * scores.residual_error_bound) +
         (sums.max_residual_norm * unscaled_error * fit_.relative_error_bound));
    variance += correction * sums.sum_of_squares;
    variance_error += bound_squared_error(std::abs(correction) * sums.sum_of_squares, root_error);
  }
  if (variance < -variance_error)
    throw make_input_error(
        "model.negative_variance",
        fmt::format("the two-way clustered variance of `{}` is negative ({:.3g}), and programs "
                    "correct that differently",
                    fit_.names[term_index], variance),
        "cluster by one variable");
  // In an exact fit the residuals are rounding error, so a test on them would be meaningless.
  if (variance <= variance_error) return Approximation{0, std::sqrt(2 * variance_error)};
  const double std_error = std::sqrt(variance);
  return Approximation{std_error, (variance_error / std_error) + (std_error * fit_.relative_error_bound)};
}

}  // namespace referee::stats
