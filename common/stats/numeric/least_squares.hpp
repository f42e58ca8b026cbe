// Least squares by Cholesky's method, repeated on the orthogonalised columns until their Gram matrix is well
// conditioned. One pass over the data is usually enough; more give the accuracy of a QR factorisation.
#pragma once

#include <optional>

#include "stats/numeric/columns.hpp"

namespace referee::stats {

class LeastSquares {
 public:
  explicit LeastSquares(BlockedColumns columns);

  // Substitutes `basis`, a more precise orthonormal basis of the retained columns whose last column is the
  // residuals. The error bounds are multiplied by `error_ratio`.
  void replace_basis(BlockedColumns basis, Matrix basis_to_coefficients,
                     std::vector<double> exact_coefficients, double error_ratio);

  // Returns the columns that were passed to the constructor.
  [[nodiscard]] const BlockedColumns& get_columns() const {
    return original_columns_ ? *original_columns_ : columns_;
  }
  [[nodiscard]] std::size_t get_row_count() const { return columns_.row_count; }
  [[nodiscard]] std::size_t get_column_count() const { return coefficients.size(); }
  [[nodiscard]] bool is_retained(std::size_t column) const {
    return get_coefficient_transform()[column][column] != 0;
  }
  // False if the column takes part in an exact collinearity, so that its coefficient is not unique.
  [[nodiscard]] bool is_estimable(std::size_t column) const { return estimable_[column]; }
  // Returns the inverse of the retained columns' Gram matrix, with zeros for the other columns.
  [[nodiscard]] Matrix compute_inverse_gram() const;
  // Returns one diagonal entry of that.
  [[nodiscard]] double compute_unscaled_variance(std::size_t column) const;

  // One pass over the rows fills each buffer that is not null. `weights` are the c for which the coefficient
  // of `column` is the sum of c[i] * response[i].
  struct OutputBuffers {
    data::Numbers* residuals = nullptr;
    data::Numbers* leverage = nullptr;
    data::Numbers* weights = nullptr;
    std::size_t column = 0;
  };
  void fill_buffers(const OutputBuffers& buffers) const;
  [[nodiscard]] data::Numbers compute_residuals() const;

  std::vector<double> coefficients;  // zero for a column that is not retained
  std::vector<double> column_norms;  // including the response's
  std::size_t rank = 0;
  double fitted_norm = 0;
  double precision = 0;             // the relative error that is allowed for in each column
  double relative_error_bound = 0;  // that times the condition number
  double residual_error_bound = 0;  // a bound on the norm of the residuals' rounding error
  // For each column so nearly collinear with those before it that R would drop it, though it is retained:
  // that column, and then those of which it is nearly a combination.
  std::vector<std::vector<std::size_t>> near_dependencies;

 private:
  [[nodiscard]] const Matrix& get_coefficient_transform() const {
    return basis_to_coefficients_ ? *basis_to_coefficients_ : transform_;
  }
  [[nodiscard]] Matrix compute_gram(bool is_transformed) const;
  [[nodiscard]] double compute_cancellation_norm(std::size_t column) const;
  void record_near_dependency(std::size_t column);
  void drop_column(std::size_t column);
  void solve_coefficients(const double* products, double inflation, double response_squares);

  BlockedColumns columns_;
  std::optional<BlockedColumns> original_columns_;  // set by replace_basis()
  Matrix transform_;  // upper triangular: it makes the retained columns orthonormal, and the others zero
  std::optional<Matrix> basis_to_coefficients_;
  std::vector<double> solution_;  // for the response in `columns_`, even if `coefficients` is replaced
  std::vector<bool> estimable_;
};

}  // namespace referee::stats
