#include "stats/numeric/columns.hpp"

#include <algorithm>
#include <cmath>

namespace referee::stats {

void BlockedColumns::for_each_block(
    std::size_t first, std::size_t end,
    const std::function<void(std::size_t, std::size_t, Matrix&)>& visit) const {
  Matrix block = Matrix::make_block(column_count);
  for (; first < end; first += kBlockRows) {
    const std::size_t size = std::min(kBlockRows, end - first);
    fill_block(first, size, block);
    for (std::size_t j = 0; j < column_count && size < kBlockRows; ++j) std::fill_n(block[j] + size, 8, 0.0);
    visit(first, size, block);
  }
}

BlockedColumns apply_weights(BlockedColumns columns, const data::SharedNumbers& weights) {
  if (!weights) return columns;
  columns.fill_block = [fill = std::move(columns.fill_block), count = columns.column_count, weights](
                           std::size_t first, std::size_t size, Matrix& block) {
    fill(first, size, block);
    BlockValues root_weights;
    for (std::size_t i = 0; i < size; ++i) root_weights[i] = std::sqrt((*weights)[first + i]);
    for (std::size_t j = 0; j < count; ++j) multiply_elementwise(block[j], root_weights.data(), size);
  };
  return columns;
}

}  // namespace referee::stats
