#include "stats/numeric/kernels.hpp"

#include <algorithm>
#include <array>

#include "core/base/parallel.hpp"

namespace referee::stats {
namespace {

using Lanes = double __attribute__((vector_size(32)));

struct [[gnu::packed, gnu::may_alias]] Unaligned {
  Lanes lanes;
};

const Unaligned& view_lanes(const double* values) { return *reinterpret_cast<const Unaligned*>(values); }
Unaligned& view_lanes(double* values) { return *reinterpret_cast<Unaligned*>(values); }
double sum_lanes(const Lanes& sums) { return (sums[0] + sums[1]) + (sums[2] + sums[3]); }

}  // namespace

Matrix& Matrix::operator+=(const Matrix& other) {
  add_scaled(values_.data(), 1, other.values_.data(), values_.size());
  return *this;
}

REFEREE_VECTORIZED double compute_dot(const double* a, const double* b, std::size_t count) {
  Lanes even{};
  Lanes odd{};
  std::size_t i = 0;
  for (; i + 8 <= count; i += 8) {
    even += view_lanes(a + i).lanes * view_lanes(b + i).lanes;
    odd += view_lanes(a + i + 4).lanes * view_lanes(b + i + 4).lanes;
  }
  even += odd;
  double sum = sum_lanes(even);
  for (; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

REFEREE_VECTORIZED void add_scaled(double* __restrict target, double factor, const double* __restrict values,
                                   std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) target[i] += factor * values[i];
}

REFEREE_VECTORIZED void multiply_elementwise(double* __restrict target, const double* __restrict factors,
                                             std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) target[i] *= factors[i];
}

REFEREE_VECTORIZED void add_gram(const Matrix& block, std::size_t row_count, std::size_t column_count,
                                 Matrix& gram) {
  constexpr std::size_t kCachedColumns = 64;
  const std::size_t stride = block.get_stride();
  for (std::size_t panel = 0; panel < column_count; panel += kCachedColumns) {
    for (std::size_t j = panel; j < column_count; j += 2) {
      for (std::size_t i = panel; i <= j && i < panel + kCachedColumns; i += 4) {
        const double* left = block[i];
        const double* right = block[j];
        std::array<Lanes, 8> sums{};
        for (std::size_t row = 0; row < row_count; row += 4) {
#pragma GCC unroll 8
          for (std::size_t cell = 0; cell < 8; ++cell)
            sums[cell] += view_lanes(left + (cell % 4 * stride) + row).lanes *
                          view_lanes(right + (cell / 4 * stride) + row).lanes;
        }
#pragma GCC unroll 8
        for (std::size_t cell = 0; cell < 8; ++cell)
          gram[j + (cell / 4)][i + (cell % 4)] += sum_lanes(sums[cell]);
      }
    }
  }
}

REFEREE_VECTORIZED void multiply_upper(const Matrix& left, std::size_t row_count, std::size_t column_count,
                                       const Matrix& upper, Matrix& product) {
  const std::size_t stride = upper.get_stride();
  for (std::size_t j = 0; j < column_count; j += 4) {
    const double* factors = upper[j];
    for (std::size_t row = 0; row < row_count; row += 8) {
      // The last rows of a matrix may be only four.
      const std::size_t second = row + 4 < left.get_stride() ? 4 : 0;
      std::array<Lanes, 8> sums{};
      const double* values = left[0] + row;
      for (std::size_t i = 0; i < j + 4; ++i, values += left.get_stride()) {
#pragma GCC unroll 8
        for (std::size_t cell = 0; cell < 8; ++cell)
          sums[cell] += view_lanes(values + (cell % 2 * second)).lanes * factors[(cell / 2 * stride) + i];
      }
#pragma GCC unroll 8
      for (std::size_t cell = 0; cell < 8; ++cell)
        view_lanes(product[j + (cell / 2)] + row + (cell % 2 * second)).lanes = sums[cell];
    }
  }
}

REFEREE_VECTORIZED void add_row_squares(double* __restrict target, const Matrix& block, std::size_t row_count,
                                        std::size_t column_count) {
  for (std::size_t j = 0; j < column_count; ++j) {
    const double* values = block[j];
    for (std::size_t i = 0; i < row_count; ++i) target[i] += values[i] * values[i];
  }
}

RowPartition::RowPartition(std::size_t row_count, std::size_t work_per_row, std::size_t accumulator_size)
    : row_count_(row_count) {
  constexpr std::size_t kMinChunkWork = 2'000'000;
  constexpr std::size_t kMaxAccumulatorTotal = 500'000;
  const std::size_t max_chunk_count =
      std::clamp<std::size_t>(kMaxAccumulatorTotal / (accumulator_size + 1) / 2 * 2, 2, 32);
  const std::size_t chunk_count =
      std::clamp<std::size_t>(row_count * work_per_row / kMinChunkWork, 1, max_chunk_count);
  chunk_size_ = ((row_count / chunk_count / kBlockRows) + 1) * kBlockRows;
}

void RowPartition::for_each_chunk(
    const std::function<void(std::size_t, std::size_t, std::size_t)>& job) const {
  parallel_for(count_chunks(), [&](std::size_t chunk_index) {
    job(chunk_index, chunk_index * chunk_size_, std::min(row_count_, (chunk_index + 1) * chunk_size_));
  });
}

Matrix RowPartition::sum_chunks(std::size_t row_count, std::size_t column_count,
                                const std::function<void(Matrix&, std::size_t, std::size_t)>& job) const {
  std::vector<Matrix> parts(count_chunks());
  for_each_chunk([&](std::size_t chunk_index, std::size_t first, std::size_t end) {
    job(parts[chunk_index] = Matrix(row_count, column_count), first, end);
  });
  for (std::size_t i = 1; i < parts.size(); ++i) parts[0] += parts[i];
  return std::move(parts.at(0));
}

}  // namespace referee::stats
