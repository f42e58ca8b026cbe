// Deleting row i moves every other row's response weight c and residual e along column i of the hat matrix H:
//
//   c'[l] = c[l] + H[l,i] * c[i] / (1 - H[i,i])      e'[l] = e[l] + H[l,i] * e[i] / (1 - H[i,i])
//
// That gives the new estimate and classical variance exactly. A robust variance is a sum over all rows, so it
// is bounded by the triangle inequality: the other entries of column i have the squared norm
// H[i,i] * (1 - H[i,i]).
#include <algorithm>
#include <array>
#include <cmath>

#include "stats/estimators/linear_fit.hpp"
#include "stats/influence/row_influence.hpp"

namespace referee::stats {
namespace {

// Below this, cancellation makes 1 - leverage and the row's residual unreliable.
constexpr double kMinOneMinusLeverage = 1e-4;
constexpr double kCancellationError = 1e-9;

// A block of rows, with one array for each quantity so that the loops are vectorised.
struct DeletionBlock {
  std::size_t first;
  std::size_t size;
  BlockValues leverage;
  BlockValues magnification;  // 1 / (1 - leverage)
  BlockValues variance;
  BlockValues min_variance;
  BlockValues max_variance;
};

// Unlike std::max, it lets a loop be vectorised.
inline double clamp_to_nonnegative(double x) { return x > 0 ? x : 0; }

class LinearDeletions {
 public:
  LinearDeletions(FittedModel& model, std::size_t term_index, const InferenceOptions& options,
                  const TermResult& result)
      : scores_(model.get_sandwich().get_scores(term_index)),
        sums_(model.get_sandwich().get_sums(term_index, options.covariance)),
        counts_(model.get_sandwich().get_counts(options.covariance)),
        hc_type_(get_hc_type(options.covariance)),
        leverage_(model.get_fit().linear->get_leverage()),
        estimate_(model.get_fit().coefficients[term_index]),
        residual_sum_of_squares_(model.get_fit().linear->get_residual_sum_of_squares()),
        relative_error_bound_(model.get_fit().relative_error_bound),
        has_fixed_dispersion_(model.get_sandwich().has_fixed_dispersion(options.estimates_dispersion)),
        is_exact_(model.get_fit().linear->has_exact_deletion),
        corrections_(counts_.compute_corrections(options.covariance, {.rows = 1})),
        min_corrections_(corrections_),
        max_corrections_(corrections_) {
    if (!counts_.clusters.empty()) clusters_ = model.get_sandwich().get_clusters();
    // The row may also be the last of its cluster, or of a parameter.
    for (const CountReduction reduction : {CountReduction{1, 1, 0}, {1, 0, 1}, {1, 1, 1}}) {
      const auto corrections = counts_.compute_corrections(options.covariance, reduction);
      for (std::size_t i = 0; i < sums_.size(); ++i) {
        min_corrections_[i] = std::min(min_corrections_[i], corrections[i]);
        max_corrections_[i] = std::max(max_corrections_[i], corrections[i]);
      }
    }
    if (const double std_error = get_value(result.std_error).value_or(0); std_error > 0)
      statistic_ = estimate_ / std_error;
    if (!sums_.empty())
      max_root_inflation_ = std::sqrt(counts_.compute_hc_inflation(hc_type_, sums_[0].max_leverage));
  }

  REFEREE_VECTORIZED void fill_block(std::size_t first, std::span<Deletion> deletions) const {
    DeletionBlock block;
    block.first = first;
    block.size = deletions.size();
    const double* weights = &scores_.weights[first];
    const double* residuals = &scores_.residuals[first];
    BlockValues shifts;
    for (std::size_t i = 0; i < block.size; ++i) {
      block.leverage[i] = clamp_to_nonnegative(leverage_[first + i]);
      block.magnification[i] = 1 / (1 - block.leverage[i]);
      shifts[i] = -weights[i] * residuals[i] * block.magnification[i];
      block.variance[i] = block.min_variance[i] = block.max_variance[i] = 0;
    }
    if (sums_.empty()) set_classical_variances(block);
    for (std::size_t part = 0; part < sums_.size(); ++part) add_robust_variances(part, block);
    if (uses_leverage(hc_type_)) widen_for_leverage_changes(block);
    // Each variance is replaced by its statistic.
    for (BlockValues* values : {&block.variance, &block.min_variance, &block.max_variance}) {
      for (std::size_t i = 0; i < block.size; ++i)
        (*values)[i] = (estimate_ + shifts[i]) / std::sqrt(clamp_to_nonnegative((*values)[i]));
    }
    for (std::size_t i = 0; i < block.size; ++i) {
      const double statistic = block.variance[i];
      // Except for least squares, these formulas are one Newton step, which is unreliable at a high leverage.
      const double margin = 2 * std::abs(statistic - statistic_);
      deletions[i] = 1 - block.leverage[i] < kMinOneMinusLeverage
                         ? predict_at_unit_leverage(1 - block.leverage[i], weights[i])
                     : is_exact_
                         ? Deletion{shifts[i], statistic, block.max_variance[i], block.min_variance[i]}
                         : Deletion{shifts[i], statistic, statistic - margin, statistic + margin,
                                    block.leverage[i] > 0.9};
    }
  }

 private:
  [[nodiscard]] Deletion predict_at_unit_leverage(double one_minus_leverage, double weight) const {
    const double tolerance = 30 * relative_error_bound_;
    if (one_minus_leverage > std::max(tolerance, kUnitLeverageTolerance) ||
        std::abs(weight) > tolerance * std::sqrt(scores_.unscaled_variance))
      return {.needs_refit = true};
    // The term does not depend on the row, so only the small-sample corrections can change.
    const double margin =
        (sums_.empty() ? 0 : std::abs((max_corrections_[0] / min_corrections_[0]) - 1)) + (1 / counts_.rows);
    return {.statistic = statistic_,
            .first_bound = statistic_ - (std::abs(statistic_) * margin),
            .second_bound = statistic_ + (std::abs(statistic_) * margin),
            .reduces_rank = true};
  }

  void set_classical_variances(DeletionBlock& block) const {
    const double margin = kCancellationError * residual_sum_of_squares_;
    const double* weights = &scores_.weights[block.first];
    const double* residuals = &scores_.residuals[block.first];
    const double correction = has_fixed_dispersion_ ? 0 : corrections_[0];
    const double fixed_dispersion = has_fixed_dispersion_ ? 1 : 0;
    for (std::size_t i = 0; i < block.size; ++i) {
      const double unscaled = scores_.unscaled_variance + (weights[i] * weights[i] * block.magnification[i]);
      const double squares =
          residual_sum_of_squares_ - (residuals[i] * residuals[i] * block.magnification[i]);
      block.variance[i] = unscaled * (fixed_dispersion + (correction * squares));
      block.min_variance[i] = unscaled * (fixed_dispersion + (correction * (squares - margin)));
      block.max_variance[i] = unscaled * (fixed_dispersion + (correction * (squares + margin)));
    }
  }

  REFEREE_VECTORIZED void add_robust_variances(std::size_t part, DeletionBlock& __restrict block) const {
    const ScoreSums& sums = sums_[part];
    const double* weights = &scores_.weights[block.first];
    const double* residuals = &scores_.residuals[block.first];
    BlockValues reductions;  // of `sums.sum_of_squares`, through the row's own score
    for (std::size_t i = 0; i < block.size; ++i) reductions[i] = std::pow(weights[i] * residuals[i], 2);
    for (std::size_t i = 0; i < block.size && uses_leverage(hc_type_); ++i)
      reductions[i] *= counts_.compute_hc_inflation(hc_type_, block.leverage[i]);
    for (std::size_t i = 0; i < block.size && !sums.by_cluster.empty(); ++i)
      reductions[i] =
          (2 * weights[i] * residuals[i] * sums.by_cluster[clusters_[part]->codes[block.first + i]]) -
          reductions[i];
    const double sign = corrections_[part] < 0 ? -1 : 1;
    const std::array corrections{corrections_[part], min_corrections_[part], max_corrections_[part]};
    for (std::size_t i = 0; i < block.size; ++i) {
      const double weight = std::abs(weights[i]) * block.magnification[i];
      const double residual = std::abs(residuals[i]) * block.magnification[i];
      const double off_diagonal = block.leverage[i] * (1 - block.leverage[i]);
      const double remainder = clamp_to_nonnegative(sums.sum_of_squares - reductions[i]);
      const double max_change =
          max_root_inflation_ * ((((weight * sums.max_residual_norm) + (residual * sums.max_weight_norm)) *
                                  std::sqrt(off_diagonal)) +
                                 (weight * residual * off_diagonal));
      const double radius = sign * ((max_change * (max_change + (2 * std::sqrt(remainder)))) +
                                    (kCancellationError * sums.sum_of_squares));
      block.variance[i] += corrections[0] * remainder;
      block.min_variance[i] += corrections[1] * (remainder - radius);
      block.max_variance[i] += corrections[2] * (remainder + radius);
    }
  }

  // A deletion only increases the other leverages: each 1 - leverage shrinks to at least `fraction` of
  // itself.
  void widen_for_leverage_changes(DeletionBlock& block) const {
    using enum HcCovariance::Type;
    const double max_leverage = sums_[0].max_leverage;
    for (std::size_t i = 0; i < block.size; ++i) {
      const double fraction =
          1 - (block.leverage[i] * block.magnification[i] * max_leverage / (1 - max_leverage));
      if (fraction < 1e-3) {
        block.min_variance[i] = 0;
        block.max_variance[i] = std::numeric_limits<double>::infinity();
        continue;
      }
      block.max_variance[i] /= hc_type_ == hc2   ? fraction
                               : hc_type_ == hc3 ? fraction * fraction
                                                 : std::pow(fraction, 8);
      if (hc_type_ == hc4) block.min_variance[i] *= fraction;
    }
  }

  const CoefficientScores& scores_;
  const std::vector<ScoreSums>& sums_;
  SampleCounts counts_;
  HcCovariance::Type hc_type_;
  std::span<const double> leverage_;
  double estimate_;
  double residual_sum_of_squares_;
  double relative_error_bound_;
  bool has_fixed_dispersion_;
  bool is_exact_;
  std::vector<double> corrections_;  // after one row is deleted
  std::vector<double> min_corrections_;
  std::vector<double> max_corrections_;
  std::vector<SharedGroups> clusters_;
  double statistic_ = 0;
  double max_root_inflation_ = 1;
};

}  // namespace

Influence compute_linear_influence(FittedModel& model, std::size_t term_index,
                                   const InferenceOptions& options, const TermResult& result) {
  const bool is_exact = model.get_fit().linear->has_exact_deletion;
  return {.fill_block = [predictor = LinearDeletions(model, term_index, options, result)](
                            std::size_t first,
                            std::span<Deletion> deletions) { predictor.fill_block(first, deletions); },
          .has_exact_shifts = is_exact,
          // HC4's exponents change too, for which the bounds only make an allowance.
          .has_guaranteed_bounds = is_exact && get_hc_type(options.covariance) != HcCovariance::Type::hc4,
          .min_df = result.distribution.df - 1,
          .max_df = result.distribution.df};
}

}  // namespace referee::stats
