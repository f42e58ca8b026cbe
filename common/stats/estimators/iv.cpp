// Two-stage least squares.
#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "stats/estimators/estimator.hpp"
#include "stats/estimators/linear_fit.hpp"

namespace referee::stats {
namespace {

// The regression of one endogenous regressor on the instruments.
struct FirstStage {
  std::size_t column_index;
  data::Numbers residuals;
  double relative_error_bound;
};

using FirstStages = std::shared_ptr<const std::vector<FirstStage>>;

FirstStages fit_first_stages(const ModelFrame& frame, const ModelSpec& spec, const Design& design,
                             const Absorption* absorption) {
  const Design instruments(frame, spec, spec.instruments.value_or(spec.regressors));
  const auto exogenous_names = instruments.list_names();
  std::vector<FirstStage> stages;
  for (std::size_t j = 0; j < design.columns.size(); ++j) {
    if (std::ranges::contains(exogenous_names, design.columns[j].name)) continue;
    const LeastSquares solver(
        make_regression_columns(frame, instruments, design.compute_column(j), absorption));
    stages.push_back(
        {j, solver.compute_residuals(), solver.residual_error_bound / solver.column_norms.back()});
  }
  return std::make_shared<const std::vector<FirstStage>>(std::move(stages));
}

BlockedColumns substitute_fitted_values(BlockedColumns columns, const FirstStages& stages) {
  for (const FirstStage& stage : *stages)
    columns.relative_error_bound +=
        std::isfinite(stage.relative_error_bound) ? stage.relative_error_bound : 0;
  columns.fill_block = [stages, fill_block = std::move(columns.fill_block)](std::size_t first,
                                                                            std::size_t size, Matrix& block) {
    fill_block(first, size, block);
    for (const FirstStage& stage : *stages)
      add_scaled(block[stage.column_index], -1, &stage.residuals[first], size);
  };
  return columns;
}

// With too few instruments, the fitted regressors have a lower rank than the regressors themselves.
void require_identification(const ModelFrame& frame, const LinearFit& second_stage) {
  const std::size_t fitted_rank = second_stage.solver.rank;
  if (fitted_rank == second_stage.solver.get_column_count()) return;
  const LeastSquares structural(make_regression_columns(
      frame, second_stage.design, compute_adjusted_response(frame), second_stage.absorption.get()));
  if (structural.rank == fitted_rank) return;
  throw make_input_error(
      "model.not_identified",
      fmt::format(
          "the instruments do not identify the endogenous regressors: the regressors have rank {}, and "
          "their fitted values rank {}",
          structural.rank, fitted_rank),
      "give at least one instrument for each, which is not itself a regressor");
}

data::Numbers compute_regressor_leverage(LinearFit& second_stage, std::span<const FirstStage> stages) {
  data::Numbers leverage = second_stage.get_leverage();
  for (const FirstStage& stage : stages) {
    const data::Numbers weights = second_stage.compute_response_weights(stage.column_index, false);
    for (std::size_t i = 0; i < leverage.size(); ++i) leverage[i] += stage.residuals[i] * weights[i];
  }
  return leverage;
}

FitResult fit_iv(const ModelFrame& frame, const ModelSpec& spec) {
  auto absorption = make_absorption(frame);
  Design design(frame, spec, spec.regressors);
  const FirstStages stages = fit_first_stages(frame, spec, design, absorption.get());
  LeastSquares solver(substitute_fitted_values(
      make_regression_columns(frame, design, compute_adjusted_response(frame), absorption.get()), stages));
  const auto linear =
      std::make_shared<LinearFit>(frame, std::move(design), std::move(solver), std::move(absorption));
  require_identification(frame, *linear);
  linear->has_exact_deletion = false;
  double error_amplification = 0;
  for (const FirstStage& stage : *stages)
    error_amplification +=
        std::sqrt(linear->solver.compute_unscaled_variance(stage.column_index) *
                  compute_dot(stage.residuals.data(), stage.residuals.data(), frame.size()));
  linear->residual_error_bound *= 1 + error_amplification;
  // The structural residuals use the regressors themselves, and not their fitted values.
  linear->correct_residuals = [stages, coefficients = linear->solver.coefficients](data::Numbers& residuals) {
    for (const FirstStage& stage : *stages)
      add_scaled(residuals.data(), -coefficients[stage.column_index], stage.residuals.data(),
                 residuals.size());
  };

  FitResult result = make_linear_result(linear);
  add_least_squares_statistics(result, frame, spec);
  result.work_per_row *= static_cast<double>(stages->size() + 1);
  result.details =
      InstrumentDetails{[linear, stages] { return compute_regressor_leverage(*linear, *stages); }};
  return result;
}

void require_instruments(const ModelSpec& spec) {
  require_response(spec);
  if (!spec.instruments)
    throw make_input_error("model.no_instruments",
                           fmt::format("the formula for `{}` names no instrument", spec.responses.front()),
                           "write it like y ~ x | endogenous ~ z");
}

}  // namespace

Estimator make_iv_estimator() {
  using enum Feature;
  return {.name = "iv",
          .features = {weights, offset, absorbed_effects, instruments, robust_covariance,
                       small_sample_correction, variance_divisor, test_distribution, one_sided_test},
          .is_least_squares = true,
          .validate = require_instruments,
          .fit = fit_iv};
}

}  // namespace referee::stats
