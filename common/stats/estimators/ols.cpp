// Ordinary and weighted least squares, with any fixed effects absorbed.
#include <cmath>
#include <numbers>

#include "stats/estimators/estimator.hpp"
#include "stats/estimators/linear_fit.hpp"

namespace referee::stats {
namespace {

double compute_gaussian_log_likelihood(const ModelFrame& frame, LinearFit& linear) {
  const auto row_count = static_cast<double>(frame.size());
  const data::SharedNumbers weights = frame.select_weights();
  double sum =
      -row_count * (std::log(2 * std::numbers::pi * linear.get_residual_sum_of_squares() / row_count) + 1);
  for (const double weight : to_span(weights)) sum += std::log(weight);
  return sum / 2;
}

FitResult make_ols_result(const ModelFrame& frame, const ModelSpec& spec,
                          const std::shared_ptr<LinearFit>& linear) {
  FitResult result = make_linear_result(linear);
  result.log_likelihood = [&frame, linear] { return compute_gaussian_log_likelihood(frame, *linear); };
  add_least_squares_statistics(result, frame, spec);
  return result;
}

FitResult refine_ols(const ModelFrame& frame, const ModelSpec& spec, const LinearFit& double_fit) {
  Design design(frame, spec, spec.regressors, {.expands_fixed_effects = true});
  LeastSquares solver =
      double_fit.absorption
          ? LeastSquares(make_regression_columns(frame, design, compute_adjusted_response(frame), nullptr))
          : double_fit.solver;
  PreciseFit precise = fit_precisely(frame, spec, design, solver);
  const auto linear = std::make_shared<LinearFit>(frame, std::move(design), std::move(solver));
  linear->precise = std::move(precise);
  return make_ols_result(frame, spec, linear);
}

FitResult fit_ols(const ModelFrame& frame, const ModelSpec& spec) {
  auto absorption = make_absorption(frame);
  Design design(frame, spec, spec.regressors);
  LeastSquares solver(
      make_regression_columns(frame, design, compute_adjusted_response(frame), absorption.get()));
  const std::size_t expanded_column_count = solver.get_column_count() + (absorption ? absorption->rank : 0);
  const auto linear =
      std::make_shared<LinearFit>(frame, std::move(design), std::move(solver), std::move(absorption));
  FitResult result = make_ols_result(frame, spec, linear);
  if (can_fit_precisely(frame.size(), expanded_column_count))
    result.refine = [&frame, &spec, linear] { return refine_ols(frame, spec, *linear); };
  return result;
}

}  // namespace

Estimator make_ols_estimator() {
  using enum Feature;
  return {.name = "ols",
          .features = {weights, offset, absorbed_effects, robust_covariance, small_sample_correction,
                       variance_divisor, test_distribution, one_sided_test},
          .is_least_squares = true,
          .validate = require_response,
          .fit = fit_ols};
}

}  // namespace referee::stats
