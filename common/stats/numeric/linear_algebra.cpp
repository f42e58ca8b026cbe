#include "stats/numeric/linear_algebra.hpp"

// Otherwise Eigen takes its block sizes, and so the order of its sums, from the processor's cache sizes.
#define EIGEN_NO_CPUID
#include <Eigen/Cholesky>
#include <Eigen/Core>

#include "core/base/error.hpp"

namespace referee::stats {
namespace {

using MatrixView = Eigen::Map<Eigen::MatrixXd, Eigen::Unaligned, Eigen::OuterStride<>>;

Eigen::Index to_eigen_index(std::size_t count) { return static_cast<Eigen::Index>(count); }

Eigen::Map<const Eigen::MatrixXd, Eigen::Unaligned, Eigen::OuterStride<>> view_matrix(
    const Matrix& matrix, std::size_t row_count, std::size_t column_count) {
  return {matrix.data(), to_eigen_index(row_count), to_eigen_index(column_count),
          Eigen::OuterStride<>(to_eigen_index(matrix.get_stride()))};
}

MatrixView view_square(Matrix& matrix, std::size_t size) {
  return {matrix.data(), to_eigen_index(size), to_eigen_index(size),
          Eigen::OuterStride<>(to_eigen_index(matrix.get_stride()))};
}

}  // namespace

Matrix multiply_upper_by_transpose(const Matrix& upper, std::size_t size) {
  const Eigen::MatrixXd factor = view_matrix(upper, size, size).triangularView<Eigen::Upper>();
  Matrix product(size, size);
  view_square(product, size).noalias() = factor.triangularView<Eigen::Upper>() * factor.transpose();
  return product;
}

Matrix multiply_symmetric(const Matrix& outer, const Matrix& inner, std::size_t size) {
  const Eigen::MatrixXd middle = view_matrix(inner, size, size).selfadjointView<Eigen::Upper>();
  const auto side = view_matrix(outer, size, size);
  Matrix product(size, size);
  view_square(product, size).noalias() = side * middle * side;
  return product;
}

Matrix invert_positive_definite(const Matrix& matrix, std::size_t size) {
  const Eigen::LLT<Eigen::MatrixXd, Eigen::Upper> cholesky(view_matrix(matrix, size, size));
  if (cholesky.info() != Eigen::Success)
    throw make_input_error("model.collinear",
                           fmt::format("the {0} by {0} information matrix is not positive definite", size),
                           "remove the redundant regressor from the formula");
  Matrix inverse(size, size);
  view_square(inverse, size) = cholesky.solve(Eigen::MatrixXd::Identity(cholesky.rows(), cholesky.cols()));
  return inverse;
}

void add_lagged_outer_products(Matrix& sum, double factor, const Matrix& vectors, std::size_t size,
                               std::size_t count, std::size_t lag) {
  const auto columns = view_matrix(vectors, size, count);
  const Eigen::Index pair_count = to_eigen_index(count - lag);
  const Eigen::MatrixXd products = columns.leftCols(pair_count) * columns.rightCols(pair_count).transpose();
  view_square(sum, size) += factor * (products + products.transpose());
}

}  // namespace referee::stats
