// A tall matrix that is generated one block of rows at a time, and never stored. For a regression, the last
// column is the response.
#pragma once

#include <string>

#include "stats/numeric/kernels.hpp"

namespace referee::stats {

struct BlockedColumns {
  std::size_t row_count = 0;
  std::size_t column_count = 0;
  // Writes `size` rows, from row `first`, to the top of `block`. Any thread may call it.
  std::function<void(std::size_t first, std::size_t size, Matrix& block)> fill_block;
  // Optional. Names a column in an error message.
  std::function<std::string(std::size_t column)> describe_column;
  // Set if the columns were demeaned: their norms before that, and its error relative to those norms.
  std::vector<double> original_norms;
  double relative_error_bound = 0;

  // Calls `visit` on each block of the rows from `first` to `end`. A short block is padded with zeros.
  void for_each_block(
      std::size_t first, std::size_t end,
      const std::function<void(std::size_t first, std::size_t size, Matrix& block)>& visit) const;
};

// Multiplies each row by the square root of its weight. `weights` may be null.
BlockedColumns apply_weights(BlockedColumns columns, const data::SharedNumbers& weights);

}  // namespace referee::stats
