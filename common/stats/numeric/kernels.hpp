// Vectorised arithmetic on blocks of rows, which dominates the time of a fit. The order of every sum depends
// only on the data's shape, so the digits depend neither on the processor nor on the number of cores. These
// kernels select AVX2 at run time, which Eigen cannot; other linear algebra belongs in linear_algebra.hpp.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "data/numbers.hpp"

namespace referee::stats {

inline constexpr std::size_t kBlockRows = 256;
using BlockValues = std::array<double, kBlockRows>;

constexpr std::size_t pad_to_lanes(std::size_t count) { return (count + 3) / 4 * 4; }

// Column-major and zero-initialised. Both dimensions are padded to a multiple of four.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t row_count, std::size_t column_count)
      : stride_(pad_to_lanes(row_count)), values_(stride_ * pad_to_lanes(column_count), 0.0) {}
  // For kBlockRows rows. The extra rows stop the columns from mapping to the same cache sets.
  static Matrix make_block(std::size_t column_count) { return {kBlockRows + 8, column_count}; }

  double* operator[](std::size_t column) { return &values_[column * stride_]; }
  const double* operator[](std::size_t column) const { return &values_[column * stride_]; }
  double* data() { return values_.data(); }
  [[nodiscard]] const double* data() const { return values_.data(); }
  [[nodiscard]] std::size_t get_stride() const { return stride_; }
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  Matrix& operator+=(const Matrix& other);

 private:
  std::size_t stride_ = 0;
  data::Numbers values_;
};

double compute_dot(const double* a, const double* b, std::size_t count);
// target += factor * values
void add_scaled(double* target, double factor, const double* values, std::size_t count);
// target *= factors
void multiply_elementwise(double* target, const double* factors, std::size_t count);
// Adds block' * block to the upper triangle of `gram`. The rows of `block` from `row_count` to the next
// multiple of four must be zero.
void add_gram(const Matrix& block, std::size_t row_count, std::size_t column_count, Matrix& gram);
// product = left * upper, where `upper` is upper triangular.
void multiply_upper(const Matrix& left, std::size_t row_count, std::size_t column_count, const Matrix& upper,
                    Matrix& product);
// target += the sum of squares along each row
void add_row_squares(double* target, const Matrix& block, std::size_t row_count, std::size_t column_count);

// Splits rows into contiguous chunks, which are processed in parallel.
class RowPartition {
 public:
  // `work_per_row` is in multiplications. `accumulator_size` is the number of doubles that each chunk needs.
  RowPartition(std::size_t row_count, std::size_t work_per_row, std::size_t accumulator_size = 0);

  [[nodiscard]] std::size_t count_chunks() const { return (row_count_ + chunk_size_ - 1) / chunk_size_; }
  void for_each_chunk(
      const std::function<void(std::size_t chunk_index, std::size_t first, std::size_t end)>& job) const;
  // Gives `job` a zero matrix for each chunk, and returns their sum.
  Matrix sum_chunks(std::size_t row_count, std::size_t column_count,
                    const std::function<void(Matrix&, std::size_t first, std::size_t end)>& job) const;

 private:
  std::size_t row_count_;
  std::size_t chunk_size_;
};

}  // namespace referee::stats
