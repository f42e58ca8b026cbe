#include "stats/estimators/glm_likelihood.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace referee::stats {
namespace {

constexpr int kMaxNewtonIterations = 200;
// Newton's method has converged by this iteration, unless a coefficient diverges.
constexpr int kSeparationCheckIteration = 12;

}  // namespace

GlmLikelihood::GlmLikelihood(const GlmFamily& family, BlockedColumns columns, data::SharedNumbers weights,
                             data::SharedNumbers offset)
    : family_(family),
      columns_(std::move(columns)),
      weights_(std::move(weights)),
      offset_(std::move(offset)) {}

void GlmLikelihood::compute_predictors(std::span<const double> coefficients, std::size_t first,
                                       std::size_t size, const Matrix& block, double* predictors) const {
  for (std::size_t i = 0; i < size; ++i) predictors[i] = offset_ ? (*offset_)[first + i] : 0;
  for (std::size_t j = 0; j < coefficients.size(); ++j)
    add_scaled(predictors, coefficients[j], block[j], size);
}

BlockedColumns GlmLikelihood::make_working_columns(std::vector<double> coefficients,
                                                   bool uses_observed_information,
                                                   std::optional<std::size_t> fixed_index) const {
  const std::size_t width = columns_.column_count - 1;
  const auto fill_block = [this, owner = shared_from_this(), coefficients = std::move(coefficients),
                           uses_observed_information, fixed_index,
                           width](std::size_t first, std::size_t size, Matrix& block) {
    columns_.fill_block(first, size, block);
    BlockValues predictors;
    BlockValues root_weights;
    compute_predictors(coefficients, first, size, block, predictors.data());
    double* outcomes = block[width];
    for (std::size_t i = 0; i < size; ++i) {
      const double weight = get_weight(first + i);
      const double predictor =
          coefficients.empty() ? family_.compute_start(outcomes[i], weight) : predictors[i];
      const RowDerivatives row =
          weight > 0 ? family_.compute_derivatives(outcomes[i], predictor) : RowDerivatives{};
      const double root = root_weights[i] = std::sqrt(
          weight * (uses_observed_information ? row.observed_information : row.expected_information));
      outcomes[i] = root == 0 ? 0 : (weight * row.score / root) + (root * (predictor - predictors[i]));
    }
    for (std::size_t j = 0; j < width; ++j) multiply_elementwise(block[j], root_weights.data(), size);
    if (fixed_index) std::fill_n(block[*fixed_index], size, 0.0);
  };
  return {columns_.row_count, columns_.column_count, fill_block, columns_.describe_column};
}

double GlmLikelihood::compute_log_likelihood(const std::vector<double>& coefficients) const {
  const auto add_chunk = [&](Matrix& total, std::size_t begin, std::size_t end) {
    columns_.for_each_block(begin, end, [&](std::size_t first, std::size_t size, Matrix& block) {
      BlockValues predictors;
      compute_predictors(coefficients, first, size, block, predictors.data());
      const double* outcomes = block[columns_.column_count - 1];
      double sum = 0;
      for (std::size_t i = 0; i < size; ++i) {
        if (const double weight = get_weight(first + i); weight > 0)
          sum += weight * family_.compute_log_likelihood(outcomes[i], predictors[i]);
      }
      total[0][0] += sum;
    });
  };
  return RowPartition(columns_.row_count, 200).sum_chunks(1, 1, add_chunk)[0][0];
}

// The likelihood has almost stopped increasing, so a predictor that `step` still moves is diverging. Returns
// whether any row was marked.
bool GlmLikelihood::mark_separated_rows(std::span<const double> coefficients, std::span<const double> step) {
  bool has_marked = false;
  columns_.for_each_block(0, columns_.row_count, [&](std::size_t first, std::size_t size, Matrix& block) {
    BlockValues predictors;
    BlockValues changes{};
    compute_predictors(coefficients, first, size, block, predictors.data());
    for (std::size_t j = 0; j < step.size(); ++j) add_scaled(changes.data(), step[j], block[j], size);
    for (std::size_t i = 0; i < size; ++i) {
      const double outcome = block[step.size()][i];
      const bool diverges =
          (outcome == 0 && changes[i] < -0.02) || (outcome == family_.max_outcome && changes[i] > 0.02);
      if (!diverges || get_weight(first + i) == 0 ||
          std::abs(family_.compute_derivatives(outcome, predictors[i]).score) > 1e-6)
        continue;
      is_separated.resize(columns_.row_count);
      is_separated[first + i] = has_marked = true;
    }
  });
  return has_marked;
}

LeastSquares GlmLikelihood::maximize(std::vector<double> start, std::optional<std::size_t> fixed_index) {
  if (start.empty()) {
    if (auto solver = maximize_from_subsample()) return std::move(*solver);
    start = LeastSquares(make_working_columns({}, true)).coefficients;
  }
  if (auto solver = run_newton(std::move(start), fixed_index, false)) return std::move(*solver);
  throw make_input_error("model.no_convergence",
                         fmt::format("the fit did not converge in {} iterations", kMaxNewtonIterations),
                         "rescale the regressors, or remove one that all but separates the outcomes");
}

// Takes the first steps on every 16th block of rows. Returns nullopt if there are too few rows, or if the
// full fit converges slowly from that start.
std::optional<LeastSquares> GlmLikelihood::maximize_from_subsample() {
  constexpr std::size_t kStride = 16;
  const std::size_t row_count = columns_.row_count / kStride / kBlockRows * kBlockRows;
  if (row_count < 500 * columns_.column_count) return std::nullopt;
  std::vector<double> coefficients;
  for (int iteration = 0; iteration < 8; ++iteration) {
    const BlockedColumns working = make_working_columns(coefficients, true);
    const LeastSquares solver({row_count, working.column_count,
                               [&](std::size_t first, std::size_t size, Matrix& block) {
                                 working.fill_block(first * kStride, size, block);
                               },
                               working.describe_column});
    coefficients.resize(solver.get_column_count());
    add_scaled(coefficients.data(), 1, solver.coefficients.data(), coefficients.size());
    if (iteration > 0 && solver.fitted_norm < 0.1)
      return run_newton(std::move(coefficients), std::nullopt, true);
  }
  return std::nullopt;
}

// If `halves_step`, the step is halved until the log likelihood does not decrease.
void GlmLikelihood::take_step(std::vector<double>& coefficients, std::span<const double> step,
                              bool halves_step) const {
  const std::vector<double> start = coefficients;
  const double start_value = halves_step ? compute_log_likelihood(start) : 0;
  for (int halving_count = 0; halving_count < 40; ++halving_count) {
    coefficients = start;
    add_scaled(coefficients.data(), std::ldexp(1, -halving_count), step.data(), step.size());
    if (!halves_step || compute_log_likelihood(coefficients) >= start_value - (1e-12 * std::abs(start_value)))
      return;
  }
}

std::optional<LeastSquares> GlmLikelihood::run_newton(std::vector<double> coefficients,
                                                      std::optional<std::size_t> fixed_index,
                                                      bool stops_if_slow) {
  const double tolerance = 1e-10 * std::sqrt(static_cast<double>(columns_.row_count));
  double previous_norm = std::numeric_limits<double>::infinity();
  for (int iteration = 1; iteration <= kMaxNewtonIterations; ++iteration) {
    LeastSquares solver(make_working_columns(coefficients, true, fixed_index));
    const std::vector<double>& step = solver.coefficients;
    const double step_norm = solver.fitted_norm;
    double error_bound = solver.residual_error_bound;
    for (std::size_t j = 0; j < step.size(); ++j)
      error_bound += solver.precision * solver.column_norms[j] * std::abs(coefficients[j]);
    const bool has_converged = step_norm <= std::max(tolerance, error_bound);
    if (stops_if_slow && (step_norm >= previous_norm || iteration == kSeparationCheckIteration)) break;
    const bool may_be_separated =
        iteration >= kSeparationCheckIteration && step_norm < std::max(1e-4, error_bound);
    if (may_be_separated && !fixed_index && mark_separated_rows(coefficients, step)) continue;

    const bool may_overshoot = fixed_index || step_norm >= previous_norm || family_.max_outcome > 1;
    take_step(coefficients, step, !has_converged && step_norm > 1e-3 && may_overshoot);
    previous_norm = step_norm;
    if (!has_converged) continue;
    solver.coefficients = std::move(coefficients);
    solver.residual_error_bound = error_bound + step_norm;
    solver.relative_error_bound += 1e-9;
    return solver;
  }
  return std::nullopt;
}

}  // namespace referee::stats
