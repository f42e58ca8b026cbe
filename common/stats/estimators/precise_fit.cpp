#include "stats/estimators/precise_fit.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.hpp"
#include "stats/estimators/linear_fit.hpp"

namespace referee::stats {
namespace {

Quad compute_quad_dot(const Quads& left, const Quads& right) {
  Quad sum = 0;
  for (std::size_t i = 0; i < left.size(); ++i) sum += left[i] * right[i];
  return sum;
}

void subtract_scaled(Quads& target, Quad factor, const Quads& values) {
  for (std::size_t i = 0; i < target.size(); ++i) target[i] -= factor * values[i];
}

// The weighted columns of a design, with the response last.
class PreciseColumns {
 public:
  PreciseColumns(const ModelFrame& frame, const ModelSpec& spec, const Design& design) : frame_(frame) {
    const ModelData& data = *frame.data;
    for (const DesignColumn& column : design.columns) columns.push_back(compute_column(column));
    const Quads& response = columns.emplace_back(unwrap_values(
        data.evaluate_precise_response ? data.evaluate_precise_response(frame)
                                       : widen_values(*compute_adjusted_response(frame), false, false)));
    Quads root_weights(frame.size(), 1);
    if (data.weights) {
      std::ranges::transform(
          unwrap_values(widen_values(*frame.select_weights(), data.table->is_parsed_from_text, false)),
          root_weights.begin(), compute_quad_sqrt);
      for (Quads& column : columns)
        std::ranges::transform(column, root_weights, column.begin(), std::multiplies());
    }
    Quads centred = response;
    if (spec.has_constant())
      subtract_scaled(centred,
                      compute_quad_dot(root_weights, response) / compute_quad_dot(root_weights, root_weights),
                      root_weights);
    total_sum_of_squares = compute_quad_dot(centred, centred);
  }

  std::vector<Quads> columns;
  Quad total_sum_of_squares = 0;  // of the response; about its mean if the model has a constant
  double relative_error = kQuadRoundingError;

 private:
  Quads unwrap_values(QuadColumn column) {
    relative_error = std::max(relative_error, column.relative_error);
    return std::move(column.values);
  }

  QuadColumn evaluate_component(const DesignColumn::Component& component) const {
    if (component.variable_index && frame_.data->evaluate_precise_variable)
      return frame_.data->evaluate_precise_variable(frame_, *component.variable_index);
    QuadColumn column{Quads(frame_.size()), component.level ? kQuadRoundingError : kDoubleRoundingError};
    for (std::size_t i = 0; i < frame_.size(); ++i)
      column.values[i] = component.get_value(frame_.get_table_row(i));
    return column;
  }

  Quads compute_column(const DesignColumn& column) {
    Quads product(frame_.size(), 1);
    for (const auto& component : column.components)
      std::ranges::transform(product, unwrap_values(evaluate_component(component)), product.begin(),
                             std::multiplies());
    return product;
  }

  const ModelFrame& frame_;
};

// Modified Gram-Schmidt, which leaves the residuals in the last column. Returns each new column's
// coefficients on the original ones.
std::vector<Quads> orthonormalize_columns(std::vector<Quads>& columns, const LeastSquares& solver) {
  const std::size_t width = solver.get_column_count();
  std::vector<Quads> transform(width + 1, Quads(width + 1));
  for (std::size_t j = 0; j <= width; ++j) transform[j][j] = 1;
  for (std::size_t j = 0; j < width; ++j) {
    const Quad scale =
        solver.is_retained(j) ? 1 / compute_quad_sqrt(compute_quad_dot(columns[j], columns[j])) : 0;
    for (Quads* values : {&columns[j], &transform[j]}) {
      for (Quad& value : *values) value *= scale;
    }
    parallel_for(width - j, [&](std::size_t step) {
      const Quad projection = compute_quad_dot(columns[j], columns[j + 1 + step]);
      subtract_scaled(columns[j + 1 + step], projection, columns[j]);
      subtract_scaled(transform[j + 1 + step], projection, transform[j]);
    });
  }
  return transform;
}

BlockedColumns round_to_doubles(const std::vector<Quads>& columns) {
  const std::size_t row_count = columns.front().size();
  const auto values = std::make_shared<Matrix>(row_count, columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j)
    std::ranges::transform(columns[j], (*values)[j], [](Quad value) { return static_cast<double>(value); });
  const auto fill_block = [values, count = columns.size()](std::size_t first, std::size_t size,
                                                           Matrix& block) {
    for (std::size_t j = 0; j < count; ++j) std::copy_n((*values)[j] + first, size, block[j]);
  };
  return {row_count, columns.size(), fill_block};
}

}  // namespace

bool can_fit_precisely(std::size_t row_count, std::size_t column_count) {
  constexpr double kMaxWork = 2e8;
  return static_cast<double>(row_count + column_count) * std::pow(static_cast<double>(column_count) + 4, 2) <=
         kMaxWork;
}

PreciseFit fit_precisely(const ModelFrame& frame, const ModelSpec& spec, const Design& design,
                         LeastSquares& solver) {
  const std::size_t width = solver.get_column_count();
  PreciseColumns input(frame, spec, design);
  const std::vector<Quads> transform = orthonormalize_columns(input.columns, solver);

  const double error_ratio = input.relative_error / solver.precision;
  const Quad residual_sum_of_squares = compute_quad_dot(input.columns[width], input.columns[width]);
  PreciseFit fit{
      .residual_sum_of_squares = static_cast<long double>(residual_sum_of_squares),
      .r_squared = static_cast<long double>(1 - (residual_sum_of_squares / input.total_sum_of_squares)),
      .relative_error_bound = solver.relative_error_bound * error_ratio};
  Matrix basis_to_coefficients(width, width);
  for (std::size_t i = 0; i < width; ++i) {
    Quad variance = 0;
    for (std::size_t j = i; j < width; ++j) {
      variance += transform[j][i] * transform[j][i];
      basis_to_coefficients[j][i] = static_cast<double>(transform[j][i]);
    }
    fit.coefficients.push_back(static_cast<long double>(-transform[width][i]));
    fit.unscaled_variances.push_back(static_cast<long double>(variance));
  }
  solver.replace_basis(round_to_doubles(input.columns), std::move(basis_to_coefficients),
                       {fit.coefficients.begin(), fit.coefficients.end()}, error_ratio);
  return fit;
}

}  // namespace referee::stats
