#include "stats/estimators/linear_fit.hpp"

#include <algorithm>
#include <cmath>

namespace referee::stats {
namespace {

double compute_sum_of_squares(const data::Numbers& values) {
  long double sum = 0;
  for (std::size_t first = 0; first < values.size(); first += kBlockRows)
    sum += compute_dot(&values[first], &values[first], std::min(kBlockRows, values.size() - first));
  return static_cast<double>(sum);
}

double estimate_work_per_row(const LinearFit& linear) {
  const auto width = static_cast<double>(linear.solver.get_column_count());
  const double demeaning = !linear.absorption ? 0 : (linear.absorption->is_direct ? 40 : 1000) * (width + 10);
  return (width * (width + 12)) + 60 + demeaning +
         (width * width * width / static_cast<double>(linear.solver.get_row_count()));
}

BlockedColumns make_linear_scores(const std::shared_ptr<LinearFit>& linear) {
  const std::size_t column_count = linear->solver.get_column_count();
  const auto fill_block = [linear, column_count, residuals = linear->get_residuals().data()](
                              std::size_t first, std::size_t size, Matrix& block) {
    // The solver's columns include the response, for which `block` has no room.
    Matrix regressors = Matrix::make_block(column_count + 1);
    linear->solver.get_columns().fill_block(first, size, regressors);
    for (std::size_t j = 0; j < column_count; ++j) {
      std::copy_n(regressors[j], size, block[j]);
      multiply_elementwise(block[j], residuals + first, size);
    }
  };
  return {linear->solver.get_row_count(), column_count, fill_block};
}

class RSquaredCalculator {
 public:
  RSquaredCalculator(const ModelFrame& frame, const ModelSpec& spec, std::shared_ptr<LinearFit> linear)
      : frame_(frame), spec_(spec), linear_(std::move(linear)), moments_([&frame] {
          return Moments(*compute_adjusted_response(frame), to_span(frame.select_weights()));
        }) {}

  [[nodiscard]] std::optional<Approximation> compute_overall() const {
    const auto r_squared = compute_explained_fraction(get_total_sum_of_squares(), 1);
    const auto& precise = linear_->precise;
    if (!r_squared || !precise) return r_squared;
    const long double error_bound = precise->r_squared == 1
                                        ? precise->relative_error_bound
                                        : linear_->get_precise_error_bound() * (1 - precise->r_squared);
    return make_precise_approximation(precise->r_squared, 4 * static_cast<double>(error_bound));
  }

  [[nodiscard]] std::optional<Approximation> compute_adjusted() const {
    const double total_df = static_cast<double>(frame_.size()) - (spec_.has_constant() ? 1 : 0);
    return compute_explained_fraction(get_total_sum_of_squares(), total_df / linear_->get_residual_df());
  }

  [[nodiscard]] std::optional<Approximation> compute_within() const {
    if (spec_.absorbed_effects.empty()) return std::nullopt;
    const auto absorption = linear_->get_absorption();
    const LeastSquares effects_only(make_regression_columns(
        frame_, Design(frame_, spec_, {}), compute_adjusted_response(frame_), absorption.get()));
    return compute_explained_fraction(compute_sum_of_squares(effects_only.compute_residuals()), 1);
  }

 private:
  [[nodiscard]] double get_total_sum_of_squares() const {
    const Moments& moments = *moments_;
    return moments.sum_of_squares + (spec_.has_constant() ? 0 : moments.count * moments.mean * moments.mean);
  }

  [[nodiscard]] std::optional<Approximation> compute_explained_fraction(double total, double penalty) const {
    const Moments& moments = *moments_;
    const double relative_error =
        (linear_->residual_error_bound + (moments.error_bound * std::sqrt(moments.count))) / std::sqrt(total);
    if (!(relative_error < 1e-3) || !std::isfinite(penalty)) return std::nullopt;
    const double unexplained = linear_->get_residual_sum_of_squares() / total;
    return Approximation{1 - (unexplained * penalty),
                         4 * relative_error * penalty * std::max(1.0, unexplained)};
  }

  const ModelFrame& frame_;
  const ModelSpec& spec_;
  std::shared_ptr<LinearFit> linear_;
  Lazy<Moments> moments_;
};

}  // namespace

data::SharedNumbers compute_adjusted_response(const ModelFrame& frame) {
  if (!frame.data->offset) return frame.select_numeric_response();
  data::Numbers values = *frame.select_numeric_response();
  add_scaled(values.data(), -1, frame.select_rows(frame.data->offset)->data(), values.size());
  return std::make_shared<const data::Numbers>(std::move(values));
}

std::shared_ptr<const Absorption> make_absorption(const ModelFrame& frame) {
  return frame.data->absorbed_effects.empty() ? nullptr : std::make_shared<const Absorption>(frame);
}

BlockedColumns make_regression_columns(const ModelFrame& frame, const Design& design,
                                       data::SharedNumbers response, const Absorption* absorption) {
  BlockedColumns columns = design.make_columns(std::move(response));
  if (absorption != nullptr) columns = absorption->demean_columns(std::move(columns));
  return apply_weights(std::move(columns), frame.select_weights());
}

LinearFit::LinearFit(const ModelFrame& frame, Design design, LeastSquares solver,
                     std::shared_ptr<const Absorption> absorption)
    : design(std::move(design)),
      solver(std::move(solver)),
      absorption(std::move(absorption)),
      residual_error_bound(this->solver.residual_error_bound),
      has_exact_deletion(has_exact_leverage()),
      frame_(frame) {}

void LinearFit::fill_cache(bool needs_leverage, data::Numbers* response_weights, std::size_t column_index) {
  const bool fills_residuals = residuals_.empty();
  const bool fills_leverage = needs_leverage && leverage_.empty();
  if (!fills_residuals && !fills_leverage && response_weights == nullptr) return;
  solver.fill_buffers({.residuals = fills_residuals ? &residuals_ : nullptr,
                       .leverage = fills_leverage ? &leverage_ : nullptr,
                       .weights = response_weights,
                       .column = column_index});
  if (fills_residuals && correct_residuals) correct_residuals(residuals_);
  if (fills_residuals) residual_sum_of_squares_ = compute_sum_of_squares(residuals_);
  if (fills_leverage && absorption) absorption->add_leverage(leverage_);
}

const data::Numbers& LinearFit::get_residuals() {
  fill_cache(false);
  return residuals_;
}

double LinearFit::get_residual_sum_of_squares() {
  fill_cache(false);
  return residual_sum_of_squares_;
}

const data::Numbers& LinearFit::get_leverage() {
  fill_cache(true);
  return leverage_;
}

data::Numbers LinearFit::compute_response_weights(std::size_t column_index, bool needs_leverage) {
  data::Numbers weights;
  fill_cache(needs_leverage, &weights, column_index);
  return weights;
}

double LinearFit::get_precise_error_bound() const {
  if (!precise) return data::kMissing;
  return static_cast<double>(residual_error_bound / std::sqrt(precise->residual_sum_of_squares)) +
         precise->relative_error_bound;
}

FitResult make_linear_result(const std::shared_ptr<LinearFit>& linear) {
  FitResult result{.names = linear->design.list_names(),
                   .coefficients = linear->solver.coefficients,
                   .rank = linear->get_rank(),
                   .bread = [linear] { return linear->solver.compute_inverse_gram(); },
                   .scores = [linear] { return make_linear_scores(linear); },
                   .has_fixed_dispersion = false,
                   .relative_error_bound = linear->solver.relative_error_bound,
                   .work_per_row = estimate_work_per_row(*linear),
                   .linear = linear};
  for (std::size_t j = 0; j < result.coefficients.size(); ++j) {
    if (!linear->solver.is_estimable(j)) result.coefficients[j] = data::kMissing;
  }
  return result;
}

void add_least_squares_statistics(FitResult& result, const ModelFrame& frame, const ModelSpec& spec) {
  result.ancillary_parameters["sigma"] = [linear = result.linear] {
    return std::sqrt(linear->get_residual_sum_of_squares() / linear->get_residual_df());
  };
  const auto calculator = std::make_shared<const RSquaredCalculator>(frame, spec, result.linear);
  result.statistics["r_squared"] = [calculator] { return calculator->compute_overall(); };
  result.statistics["adj_r_squared"] = [calculator] { return calculator->compute_adjusted(); };
  result.statistics["within_r_squared"] = [calculator] { return calculator->compute_within(); };
}

}  // namespace referee::stats
