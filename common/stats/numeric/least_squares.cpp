#include "stats/numeric/least_squares.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/base/error.hpp"
#include "stats/numeric/linear_algebra.hpp"
#include "stats/numeric/whitening.hpp"

namespace referee::stats {
namespace {

// A column is collinear if projecting out the earlier columns leaves less than this fraction of its norm.
constexpr double kCollinearityTolerance = 1e-12;
constexpr double kRCollinearityTolerance = 1e-7;
constexpr double kRoundingError = 16 * std::numeric_limits<double>::epsilon();
constexpr double kMaxInflation = 1e4;
constexpr int kMaxPasses = 12;

Matrix make_identity(std::size_t size) {
  Matrix matrix(size, size);
  for (std::size_t j = 0; j < size; ++j) matrix[j][j] = 1;
  return matrix;
}

Error make_overflow_error(const BlockedColumns& columns, std::size_t column) {
  const std::string name =
      columns.describe_column ? columns.describe_column(column) : fmt::format("column {}", column + 1);
  return make_input_error("model.overflow", fmt::format("the sum of squares of {} overflows a double", name),
                          "rescale " + name);
}

void combine_columns(const Matrix& block, std::size_t size, std::span<const double> factors, double* target) {
  std::fill_n(target, size, 0.0);
  for (std::size_t j = 0; j < factors.size(); ++j) add_scaled(target, factors[j], block[j], size);
}

}  // namespace

LeastSquares::LeastSquares(BlockedColumns columns)
    : coefficients(columns.column_count - 1),
      column_norms(columns.original_norms),
      precision(kRoundingError + columns.relative_error_bound),
      columns_(std::move(columns)),
      transform_(make_identity(columns_.column_count)),
      estimable_(get_column_count(), true) {
  for (int pass = 0; pass < kMaxPasses; ++pass) {
    const Matrix products = compute_gram(pass > 0);
    for (std::size_t j = 0; j <= get_column_count(); ++j) {
      if (!std::isfinite(products[j][j])) throw make_overflow_error(columns_, j);
      if (column_norms.size() <= get_column_count()) column_norms.push_back(std::sqrt(products[j][j]));
    }
    std::vector<double> min_norms(get_column_count());
    for (std::size_t j = 0; j < get_column_count(); ++j)
      min_norms[j] = std::max(kCollinearityTolerance * column_norms[j] * transform_[j][j],
                              30 * precision * compute_cancellation_norm(j));
    Whitening whitening(products, min_norms, columns_.column_count);
    std::vector<double> fitted(get_column_count());
    for (std::size_t j = 0; j < get_column_count(); ++j) {
      if (whitening.pivot_statuses[j] == Whitening::PivotStatus::retained)
        fitted[j] = compute_dot(whitening.transform[j], products[get_column_count()], j + 1);
    }
    if (pass == 0) {
      transform_ = std::move(whitening.transform);
    } else {
      multiply_upper(Matrix(transform_), columns_.column_count, columns_.column_count, whitening.transform,
                     transform_);
    }
    for (std::size_t j = 0; j < get_column_count(); ++j) {
      if (whitening.pivot_statuses[j] == Whitening::PivotStatus::dropped) drop_column(j);
    }
    if (!std::ranges::contains(whitening.pivot_statuses, Whitening::PivotStatus::unresolved) &&
        whitening.inflation <= kMaxInflation + (10 * static_cast<double>(get_column_count()))) {
      solve_coefficients(fitted.data(), whitening.inflation,
                         products[get_column_count()][get_column_count()]);
      return;
    }
  }
  throw make_input_error(
      "model.collinear",
      fmt::format("the {} regressors are so nearly collinear that {} passes did not orthogonalise them",
                  get_column_count(), kMaxPasses),
      "centre them, or remove one");
}

Matrix LeastSquares::compute_gram(bool is_transformed) const {
  const std::size_t count = columns_.column_count;
  return RowPartition(get_row_count(), count * (count + 8), count * count)
      .sum_chunks(count, count, [&](Matrix& sums, std::size_t first, std::size_t end) {
        Matrix product = is_transformed ? Matrix::make_block(count) : Matrix();
        columns_.for_each_block(first, end, [&](std::size_t /*first*/, std::size_t size, Matrix& block) {
          if (is_transformed) multiply_upper(block, size, count, transform_, product);
          add_gram(is_transformed ? product : block, size, count, sums);
        });
      });
}

// Returns the norm of the terms that are summed into a transformed column. Its rounding error is
// proportional.
double LeastSquares::compute_cancellation_norm(std::size_t column) const {
  double squares = 0;
  for (std::size_t i = 0; i <= column; ++i) squares += std::pow(column_norms[i] * transform_[column][i], 2);
  return std::sqrt(squares);
}

void LeastSquares::record_near_dependency(std::size_t column) {
  constexpr double kMinContribution = 1e-3;
  const double* factors = transform_[column];
  auto& dependency = near_dependencies.emplace_back(1, column);
  for (std::size_t i = 0; i < column; ++i) {
    if (std::abs(factors[i]) * column_norms[i] > kMinContribution * factors[column] * column_norms[column])
      dependency.push_back(i);
  }
}

void LeastSquares::drop_column(std::size_t column) {
  double* factors = transform_[column];
  for (std::size_t i = 0; i < column; ++i) {
    if (std::abs(factors[i]) * column_norms[i] >
        kRCollinearityTolerance * factors[column] * column_norms[column])
      estimable_[i] = false;
  }
  estimable_[column] = false;
  std::fill_n(factors, column + 1, 0.0);
}

void LeastSquares::solve_coefficients(const double* products, double inflation, double response_squares) {
  double condition = 0;
  double scale = column_norms.back();
  for (std::size_t j = 0; j < get_column_count(); ++j) {
    if (!is_retained(j)) continue;
    ++rank;
    add_scaled(coefficients.data(), products[j], transform_[j], j + 1);
    if (transform_[j][j] * column_norms[j] * kRCollinearityTolerance > 1) record_near_dependency(j);
    condition = std::hypot(condition, compute_cancellation_norm(j));
    scale += std::abs(products[j]) * compute_cancellation_norm(j);
  }
  solution_ = coefficients;
  fitted_norm = std::sqrt(compute_dot(products, products, get_column_count()));
  const double error = precision * std::sqrt(std::max(inflation, 1.0));
  relative_error_bound = error * condition;
  residual_error_bound =
      (error * scale) +
      (relative_error_bound * std::sqrt(std::max(0.0, response_squares - (fitted_norm * fitted_norm))));
}

void LeastSquares::replace_basis(BlockedColumns basis, Matrix basis_to_coefficients,
                                 std::vector<double> exact_coefficients, double error_ratio) {
  original_columns_ = std::exchange(columns_, std::move(basis));
  transform_ = make_identity(columns_.column_count);
  basis_to_coefficients_ = std::move(basis_to_coefficients);
  coefficients = std::move(exact_coefficients);
  std::ranges::fill(solution_, 0.0);
  residual_error_bound *= error_ratio;
  relative_error_bound = (relative_error_bound * error_ratio) + (kRoundingError * static_cast<double>(rank));
}

Matrix LeastSquares::compute_inverse_gram() const {
  return multiply_upper_by_transpose(get_coefficient_transform(), get_column_count());
}

double LeastSquares::compute_unscaled_variance(std::size_t column) const {
  double squares = 0;
  for (std::size_t j = column; j < get_column_count(); ++j)
    squares += std::pow(get_coefficient_transform()[j][column], 2);
  return squares;
}

void LeastSquares::fill_buffers(const OutputBuffers& buffers) const {
  std::vector<double> to_residuals(columns_.column_count, 1);
  for (std::size_t j = 0; j < get_column_count(); ++j) to_residuals[j] = -solution_[j];
  std::vector<double> to_weights(get_column_count());
  for (std::size_t j = buffers.column; j < get_column_count(); ++j)
    add_scaled(to_weights.data(), get_coefficient_transform()[j][buffers.column], transform_[j], j + 1);
  for (data::Numbers* buffer : {buffers.residuals, buffers.leverage, buffers.weights}) {
    if (buffer != nullptr) buffer->resize(get_row_count());
  }
  RowPartition(get_row_count(),
               columns_.column_count * (8 + (buffers.leverage != nullptr ? get_column_count() : 0)))
      .for_each_chunk([&](std::size_t /*chunk_index*/, std::size_t begin, std::size_t end) {
        Matrix basis = buffers.leverage != nullptr ? Matrix::make_block(columns_.column_count) : Matrix();
        columns_.for_each_block(begin, end, [&](std::size_t first, std::size_t size, Matrix& block) {
          if (buffers.residuals != nullptr)
            combine_columns(block, size, to_residuals, &(*buffers.residuals)[first]);
          if (buffers.weights != nullptr)
            combine_columns(block, size, to_weights, &(*buffers.weights)[first]);
          if (buffers.leverage == nullptr) return;
          multiply_upper(block, size, get_column_count(), transform_, basis);
          std::fill_n(&(*buffers.leverage)[first], size, 0.0);
          add_row_squares(&(*buffers.leverage)[first], basis, size, get_column_count());
        });
      });
}

data::Numbers LeastSquares::compute_residuals() const {
  data::Numbers values;
  fill_buffers({.residuals = &values});
  return values;
}

}  // namespace referee::stats
