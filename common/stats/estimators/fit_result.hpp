// What an estimator returns. A model with coefficients sets `names`, `coefficients`, `rank`, `bread` and
// `scores`, from which every covariance, test, interval and influence measure is derived. A classical test
// sets `tests` instead. Everything else is optional.
#pragma once

#include "stats/estimators/deletion.hpp"
#include "stats/estimators/fit_details.hpp"
#include "stats/estimators/term_result.hpp"
#include "stats/numeric/columns.hpp"

namespace referee::stats {

class LinearFit;

struct FitResult {
  // Of the terms. A nuisance parameter has an empty name, and a test of the whole model needs none.
  std::vector<std::string> names;
  std::vector<double> coefficients;  // NaN if not estimable
  std::size_t rank = 0;              // the number of estimated parameters, including absorbed ones
  // The inverse of the information matrix. With a fixed dispersion it is the classical covariance.
  Lazy<Matrix> bread;
  // Each row's contribution to the estimating equations, with one column for each coefficient.
  Lazy<BlockedColumns> scores;
  bool has_fixed_dispersion = true;  // false requires `linear`, whose residuals estimate it

  // One for each of `names`, or exactly one if there are no names.
  std::vector<Lazy<TermResult>> tests;

  std::map<std::string, Lazy<double>> ancillary_parameters;
  Lazy<double> log_likelihood;
  // Such as `r_squared`. A value is nullopt if it is undefined for these data.
  std::map<std::string, Lazy<std::optional<Approximation>>, std::less<>> statistics;
  data::Indexes separated_rows;  // the frame indexes of outcomes that are predicted perfectly
  FitDetails details;

  double relative_error_bound = 1e-9;  // of `bread` and `scores`
  double work_per_row = 60;            // the approximate cost of the fit, in multiplications

  // The final least-squares step, if there is one. It adds leverages, and influence in closed form.
  std::shared_ptr<LinearFit> linear;
  // Closed-form influence for a fit without `linear`. The default is to refit.
  std::function<Influence(std::size_t term_index)> compute_influence;
  // Returns the coefficient at which the signed root of the likelihood ratio statistic is `signed_root`.
  std::function<double(std::size_t term_index, double signed_root)> find_profile_limit;
  // Repeats the fit in higher precision. Unset if that is unsupported or too slow.
  std::function<FitResult()> refine;
};

}  // namespace referee::stats
