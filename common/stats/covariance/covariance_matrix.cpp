// The full covariance matrix of a Sandwich: bread * meat * bread.
#include <algorithm>
#include <cmath>
#include <ranges>

#include "stats/covariance/sandwich.hpp"
#include "stats/estimators/linear_fit.hpp"
#include "stats/numeric/linear_algebra.hpp"

namespace referee::stats {
namespace {

// Returns the upper triangle of the sum of each row's outer product, times `row_factors` if that is not null.
Matrix sum_outer_products(const BlockedColumns& scores, const data::SharedNumbers& row_factors) {
  const BlockedColumns weighted = apply_weights(scores, row_factors);
  const std::size_t width = scores.column_count;
  return RowPartition(scores.row_count, width * (width + 8), width * width)
      .sum_chunks(width, width, [&](Matrix& sums, std::size_t begin, std::size_t end) {
        weighted.for_each_block(begin, end, [&](std::size_t /*first*/, std::size_t size, Matrix& block) {
          add_gram(block, size, width, sums);
        });
      });
}

// Returns the sums of the scores, with one column for each cluster, or for each row if `clusters` is null.
Matrix collect_scores(const BlockedColumns& scores, const Groups* clusters) {
  Matrix sums(scores.column_count, clusters != nullptr ? clusters->count : scores.row_count);
  scores.for_each_block(0, scores.row_count, [&](std::size_t first, std::size_t size, Matrix& block) {
    for (std::size_t i = 0; i < size; ++i) {
      double* target = sums[clusters != nullptr ? clusters->codes[first + i] : first + i];
      for (std::size_t j = 0; j < scores.column_count; ++j) target[j] += block[j][i];
    }
  });
  return sums;
}

Matrix scale_matrix(const Matrix& matrix, std::size_t size, double factor) {
  Matrix scaled(size, size);
  for (std::size_t j = 0; j < size; ++j) add_scaled(scaled[j], factor, matrix[j], size);
  return scaled;
}

}  // namespace

// Only the upper triangle of the result is valid.
Matrix Sandwich::compute_meat(const CovarianceSpec& spec) {
  const BlockedColumns& scores = *fit_.scores;
  const std::size_t width = scores.column_count;
  const SampleCounts counts = get_counts(spec);
  const auto corrections = counts.compute_corrections(spec);
  if (const auto* hc = std::get_if<HcCovariance>(&spec)) {
    const auto inflations =
        uses_leverage(spec) ? std::make_shared<data::Numbers>(fit_.linear->get_leverage()) : nullptr;
    for (std::size_t i = 0; inflations && i < inflations->size(); ++i)
      (*inflations)[i] = counts.compute_hc_inflation(hc->type, (*inflations)[i]);
    return scale_matrix(sum_outer_products(scores, inflations), width, corrections[0]);
  }
  // At lag 0, add_lagged_outer_products() counts each product twice.
  Matrix meat(width, width);
  if (const auto* hac = std::get_if<HacCovariance>(&spec)) {
    const Matrix by_row = collect_scores(scores, nullptr);
    for (std::size_t lag = 0; lag <= hac->max_lag && lag < scores.row_count; ++lag)
      add_lagged_outer_products(meat, corrections[0] * (lag == 0 ? 0.5 : hac->get_lag_weight(lag)), by_row,
                                width, scores.row_count, lag);
    return meat;
  }
  for (const auto& [correction, dimension] : std::views::zip(corrections, get_clusters()))
    add_lagged_outer_products(meat, correction / 2, collect_scores(scores, dimension.get()), width,
                              dimension->count, 0);
  return meat;
}

Matrix Sandwich::compute_covariance(const CovarianceSpec& spec, bool estimates_dispersion) {
  require_support(spec);
  const std::size_t width = fit_.coefficients.size();
  Matrix covariance;
  if (!std::holds_alternative<ClassicalCovariance>(spec))
    covariance = multiply_symmetric(*fit_.bread, compute_meat(spec), width);
  else if (has_fixed_dispersion(estimates_dispersion))
    covariance = *fit_.bread;
  else
    covariance = scale_matrix(*fit_.bread, width,
                              get_residual_sum_of_squares() * get_counts(spec).compute_corrections(spec)[0]);
  for (std::size_t j = 0; j < width; ++j) {
    if (!std::isnan(fit_.coefficients[j])) continue;
    for (std::size_t i = 0; i < width; ++i) covariance[j][i] = covariance[i][j] = data::kMissing;
  }
  return covariance;
}

}  // namespace referee::stats
