// Covariances of any fit's coefficients, from its bread and scores. The full matrix costs n * k^2
// multiplications. One standard error costs n * k, and comes with a bound on its rounding error.
#pragma once

#include "stats/covariance/covariance_spec.hpp"
#include "stats/estimators/fit_result.hpp"

namespace referee::stats {

// Row i's contribution to one coefficient, which is that coefficient's row of the bread times the row's
// scores, as the product weights[i] * residuals[i]. Without a LinearFit every residual is 1.
struct CoefficientScores {
  data::Numbers weights;
  std::span<const double> residuals;
  double unscaled_variance = 0;     // the bread's diagonal entry
  double residual_error_bound = 0;  // of the residuals' norm
};

// One part of the meat for one coefficient, with the maxima that bound its error.
struct ScoreSums {
  std::vector<double> by_cluster;  // empty without clusters
  double sum_of_squares = 0;
  double max_weight_norm = 0;  // over rows, or over clusters
  double max_residual_norm = 0;
  double max_leverage = 0;  // among those below 1; zero unless the covariance uses leverage
};

class Sandwich {
 public:
  // Both arguments must outlive it.
  Sandwich(const ModelFrame& frame, const FitResult& fit) : frame_(frame), fit_(fit) {}

  // Returns the k by k matrix, with NaN for a coefficient that is not estimable. `estimates_dispersion`
  // scales the classical covariance of a likelihood by Pearson's dispersion.
  Matrix compute_covariance(const CovarianceSpec& spec, bool estimates_dispersion = false);
  // Returns nullopt if too few rows or clusters remain, and zero if the fit is exact.
  std::optional<Approximation> compute_std_error(std::size_t term_index, const CovarianceSpec& spec,
                                                 bool estimates_dispersion = false);
  // Throws if the fit or the frame lacks what `spec` needs.
  void require_support(const CovarianceSpec& spec) const;

  [[nodiscard]] bool has_fixed_dispersion(bool estimates_dispersion) const {
    return fit_.has_fixed_dispersion && !estimates_dispersion;
  }
  SampleCounts get_counts(const CovarianceSpec& spec);
  // Returns each dimension, and then the intersection of two.
  const std::vector<SharedGroups>& get_clusters();
  // The results of these two are invalidated by a call for another term.
  const CoefficientScores& get_scores(std::size_t term_index);
  // Returns one for each of compute_corrections(), or none for a classical covariance.
  const std::vector<ScoreSums>& get_sums(std::size_t term_index, const CovarianceSpec& spec);

 private:
  CoefficientScores project_scores(std::size_t term_index);
  Matrix compute_meat(const CovarianceSpec& spec);
  [[nodiscard]] double get_residual_sum_of_squares() const;

  const ModelFrame& frame_;
  const FitResult& fit_;
  std::vector<SharedGroups> clusters_;
  std::size_t nested_rank_ = 0;
  data::Numbers unit_residuals_;
  std::optional<std::size_t> cached_term_index_;
  CoefficientScores scores_;
  // By the index of the spec's alternative, and its HC type or lag.
  std::map<std::pair<std::size_t, std::size_t>, std::vector<ScoreSums>> sums_;
};

}  // namespace referee::stats
