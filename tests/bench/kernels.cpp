// Times each kernel of stats/numeric against the equivalent Eigen expression, and prints a Markdown table.
#define EIGEN_NO_CPUID  // as in linear_algebra.cpp
#include "stats/numeric/kernels.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <chrono>
#include <iostream>
#include <limits>

#include "core/cli/tool.hpp"
#include "stats/numeric/whitening.hpp"

namespace referee::stats {
namespace {

using Operation = std::function<void()>;

double measure_nanoseconds(const Operation& operation, std::size_t call_count) {
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t call = 0; call < call_count; ++call) operation();
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / static_cast<double>(call_count);
}

// Prints the minimum time of each operation over interleaved batches of about a millisecond.
void compare_operations(std::string_view name, std::size_t column_count, const Operation& kernel,
                        const Operation& eigen) {
  constexpr int kBatchCount = 100;
  const auto call_count = 1 + static_cast<std::size_t>(1e6 / measure_nanoseconds(kernel, 10));
  double kernel_time = std::numeric_limits<double>::max();
  double eigen_time = kernel_time;
  for (int batch = 0; batch < kBatchCount; ++batch) {
    kernel_time = std::min(kernel_time, measure_nanoseconds(kernel, call_count));
    eigen_time = std::min(eigen_time, measure_nanoseconds(eigen, call_count));
  }
  std::cout << fmt::format("| `{}` | {} | {:.0f} | {:.0f} | {:.1f} |\n", name, column_count, kernel_time,
                           eigen_time, eigen_time / kernel_time);
}

auto map_matrix(Matrix& matrix, std::size_t row_count, std::size_t column_count) {
  return Eigen::Map<Eigen::MatrixXd, Eigen::Unaligned, Eigen::OuterStride<>>(
      matrix.data(), static_cast<Eigen::Index>(row_count), static_cast<Eigen::Index>(column_count),
      Eigen::OuterStride<>(static_cast<Eigen::Index>(matrix.get_stride())));
}

Matrix make_random_block(std::size_t column_count) {
  Matrix block = Matrix::make_block(column_count);
  map_matrix(block, kBlockRows, column_count).setRandom();
  return block;
}

void compare_vector_kernels() {
  Matrix block = make_random_block(3);
  auto view = map_matrix(block, kBlockRows, 3);
  view.col(2).setOnes();
  volatile double dot = 0;
  compare_operations(
      "compute_dot", 1, [&] { dot = compute_dot(block[0], block[1], kBlockRows); },
      [&] { dot = view.col(0).dot(view.col(1)); });
  compare_operations(
      "add_scaled", 1, [&] { add_scaled(block[0], 0.5, block[1], kBlockRows); },
      [&] { view.col(0) += 0.5 * view.col(1); });
  compare_operations(
      "multiply_elementwise", 1, [&] { multiply_elementwise(block[0], block[2], kBlockRows); },
      [&] { view.col(0).array() *= view.col(2).array(); });
}

void compare_matrix_kernels(std::size_t width) {
  Matrix block = make_random_block(width);
  Matrix product = Matrix::make_block(width);
  Matrix gram(width, width);
  const auto block_view = map_matrix(block, kBlockRows, width);
  auto product_view = map_matrix(product, kBlockRows, width);
  auto gram_view = map_matrix(gram, width, width);
  compare_operations(
      "add_gram", width, [&] { add_gram(block, kBlockRows, width, gram); },
      [&] { gram_view.selfadjointView<Eigen::Upper>().rankUpdate(block_view.transpose()); });

  gram_view.setZero();
  add_gram(block, kBlockRows, width, gram);
  const std::vector<double> min_norms(width);
  Matrix upper = Whitening(gram, min_norms, width).transform;
  auto upper_view = map_matrix(upper, width, width);
  compare_operations(
      "multiply_upper", width, [&] { multiply_upper(block, kBlockRows, width, upper, product); },
      [&] { product_view.noalias() = block_view * upper_view.triangularView<Eigen::Upper>(); });
  compare_operations(
      "add_row_squares", width, [&] { add_row_squares(product[0], block, kBlockRows, width); },
      [&] { product_view.col(0) += block_view.rowwise().squaredNorm(); });
  compare_operations(
      "Whitening", width, [&] { const Whitening whitening(gram, min_norms, width); },
      [&] {
        const Eigen::LLT<Eigen::MatrixXd, Eigen::Upper> cholesky(gram_view);
        upper_view.setIdentity();
        cholesky.matrixU().solveInPlace(upper_view);
      });
}

}  // namespace
}  // namespace referee::stats

int main() {
  return referee::run_with_error_handler("bench-kernels", false, [] {
    std::cout
        << "| Kernel | Columns | Time (ns) | Eigen's time (ns) | Speed-up |\n|---|---:|---:|---:|---:|\n";
    referee::stats::compare_vector_kernels();
    for (const std::size_t width : {12U, 200U}) referee::stats::compare_matrix_kernels(width);
    return referee::ExitCode::ok;
  });
}
