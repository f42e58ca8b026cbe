// A table of effects has a column for each level and a row for each of the regression's columns.
#include "stats/design/absorption.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "stats/numeric/linear_algebra.hpp"
#include "stats/numeric/whitening.hpp"

namespace referee::stats {
namespace {

constexpr std::size_t kMaxDirectLevels = 1000;
constexpr double kDemeaningError = 1e-13;

// For arrays so short that a call would dominate. `count` is a multiple of four.
inline void add_scaled_inline(double* __restrict target, double factor, const double* __restrict values,
                              std::size_t count) {
  for (std::size_t i = 0; i < count; i += 4) {
    for (std::size_t lane = 0; lane < 4; ++lane) target[i + lane] += factor * values[i + lane];
  }
}

REFEREE_VECTORIZED void add_to_levels(const Matrix& block, std::size_t size, std::size_t columns,
                                      const std::uint32_t* codes, double* table, std::size_t stride) {
  for (std::size_t j = 0; j < columns; j += 4) {
    const double* values = block[j];
    const std::size_t step = block.get_stride();
    for (std::size_t i = 0; i < size; ++i) {
      double* __restrict sums = table + (codes[i] * stride) + j;
      for (std::size_t lane = 0; lane < 4; ++lane) sums[lane] += values[(lane * step) + i];
    }
  }
}

REFEREE_VECTORIZED void subtract_levels(Matrix& block, std::size_t size, std::size_t columns,
                                        const std::uint32_t* codes, const double* table, std::size_t stride) {
  for (std::size_t j = 0; j < columns; j += 4) {
    const std::size_t step = block.get_stride();
    double* __restrict values = block[j];
    for (std::size_t i = 0; i < size; ++i) {
      const double* effect = table + (codes[i] * stride) + j;
      for (std::size_t lane = 0; lane < 4; ++lane) values[(lane * step) + i] -= effect[lane];
    }
  }
}

}  // namespace

// How one group of the first effect divides its weight among the levels of the other effects.
class Absorption::GroupProfile {
 public:
  explicit GroupProfile(const Absorption& owner) : owner_(owner), fractions(owner.other_weights_.size()) {}

  void load_group(std::size_t group) {
    for (const std::uint32_t level : levels) fractions[level] = 0;
    levels.clear();
    for (std::size_t position = owner_.group_starts_[group]; position < owner_.group_starts_[group + 1];
         ++position) {
      const double fraction = owner_.get_weight(owner_.sorted_rows_[position]) / owner_.first_weights_[group];
      for (const std::uint32_t level : get_levels(position)) {
        if (std::exchange(fractions[level], fractions[level] + fraction) == 0) levels.push_back(level);
      }
    }
  }

  [[nodiscard]] std::span<const std::uint32_t> get_levels(std::size_t position) const {
    return std::span(owner_.sorted_levels_)
        .subspan(position * owner_.count_other_effects(), owner_.count_other_effects());
  }

  // target += factor * values, at least at this group's levels.
  void add_at_levels(double* target, double factor, const double* values) const {
    if (levels.size() * 8 > fractions.size()) return add_scaled(target, factor, values, fractions.size());
    for (const std::uint32_t level : levels) target[level] += factor * values[level];
  }

 private:
  const Absorption& owner_;

 public:
  std::vector<double> fractions;
  std::vector<std::uint32_t> levels;  // those whose fraction is not zero
};

Absorption::Absorption(const ModelFrame& frame) : weights_(frame.select_weights()) {
  for (const auto& groups : frame.data->absorbed_effects) effects.push_back(frame.select_rows(groups));
  std::ranges::stable_sort(effects, std::greater(), &Groups::count);
  first_weights_.resize(rank = effects[0]->count);
  for (std::size_t i = 0; i < effects.size(); ++i) {
    offsets_.push_back(other_weights_.size());
    if (i > 0) other_weights_.resize(other_weights_.size() + effects[i]->count);
    double* totals = i == 0 ? first_weights_.data() : &other_weights_[offsets_[i]];
    for (std::size_t row = 0; row < frame.size(); ++row) totals[effects[i]->codes[row]] += get_weight(row);
  }
  if (count_other_effects() == 0) return;
  sort_rows();
  is_direct = other_weights_.size() <= kMaxDirectLevels;
  is_direct ? invert_reduced_system() : count_components();
}

void Absorption::sort_rows() {
  const data::Indexes& codes = effects[0]->codes;
  group_starts_.resize(first_weights_.size() + 2);
  for (const std::uint32_t code : codes) ++group_starts_[code + 2];
  std::partial_sum(group_starts_.begin(), group_starts_.end(), group_starts_.begin());
  sorted_rows_.resize(codes.size());
  sorted_levels_.resize(codes.size() * count_other_effects());
  for (std::uint32_t row = 0; row < codes.size(); ++row) sorted_rows_[group_starts_[codes[row] + 1]++] = row;
  RowPartition(codes.size(), 20)
      .for_each_chunk([&](std::size_t /*chunk_index*/, std::size_t first, std::size_t end) {
        for (std::size_t i = 1; i < effects.size(); ++i) {
          for (std::size_t position = first; position < end; ++position)
            sorted_levels_[(position * count_other_effects()) + i - 1] =
                static_cast<std::uint32_t>(offsets_[i] + effects[i]->codes[sorted_rows_[position]]);
        }
      });
}

void Absorption::invert_reduced_system() {
  const std::size_t size = other_weights_.size();
  const RowPartition partition(first_weights_.size(), size * sorted_rows_.size() / first_weights_.size(),
                               size * size);
  const Matrix system =
      partition.sum_chunks(size, size, [&](Matrix& sums, std::size_t first, std::size_t end) {
        GroupProfile profile(*this);
        for (std::size_t group = first; group < end; ++group) {
          profile.load_group(group);
          for (const std::uint32_t level : profile.levels)
            profile.add_at_levels(sums[level], -profile.fractions[level] * first_weights_[group],
                                  profile.fractions.data());
          for (std::size_t position = group_starts_[group]; position < group_starts_[group + 1]; ++position) {
            for (const std::uint32_t a : profile.get_levels(position)) {
              for (const std::uint32_t b : profile.get_levels(position))
                sums[a][b] += get_weight(sorted_rows_[position]);
            }
          }
        }
      });
  std::vector<double> min_norms;
  min_norms.reserve(other_weights_.size());
  for (const double weight : other_weights_) min_norms.push_back(std::sqrt(2 * kGramResolution * weight));
  Whitening whitening(system, min_norms, size);
  for (std::size_t j = 0; j < size; ++j) {
    if (whitening.pivot_statuses[j] == Whitening::PivotStatus::retained)
      ++rank;
    else
      std::fill_n(whitening.transform[j], j + 1, 0.0);
  }
  inverse_ = multiply_upper_by_transpose(whitening.transform, size);
}

// Two effects are redundant once in each set of levels that rows connect.
void Absorption::count_components() {
  for (std::size_t later = 1; later < effects.size(); ++later) {
    std::size_t redundant = 0;
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      const Groups& a = *effects[earlier];
      const Groups& b = *effects[later];
      std::vector<std::size_t> parent(a.count + b.count);
      std::ranges::iota(parent, 0);
      const auto find_root = [&](std::size_t node) {
        while (parent[node] != node) node = parent[node] = parent[parent[node]];
        return node;
      };
      std::size_t components = parent.size();
      for (std::size_t row = 0; row < a.codes.size(); ++row) {
        const std::size_t from = find_root(a.codes[row]);
        const std::size_t to = find_root(a.count + b.codes[row]);
        parent[std::max(from, to)] = std::min(from, to);
        components -= from != to ? 1 : 0;
      }
      redundant = std::max(redundant, components);
    }
    rank += effects[later]->count - redundant;
  }
}

// Solves for `first`, given `other_effects` and the group sums `first_sums`, which are zero if null. Returns
// the weighted sums of all the effects, by level of the other effects.
Matrix Absorption::solve_first_effect(const Matrix& other_effects, const Matrix* first_sums,
                                      Matrix& first) const {
  const std::size_t width = first.get_stride();
  const RowPartition partition(first_weights_.size(),
                               (2 * width * sorted_rows_.size() / first_weights_.size()) + width,
                               other_effects.size());
  const auto get_start = [&](std::size_t group) {
    return count_other_effects() == 0 ? 0 : group_starts_[group] * count_other_effects();
  };
  const auto weight = [&](std::size_t entry) {
    return weights_ ? (*weights_)[sorted_rows_[entry / count_other_effects()]] : 1;
  };
  return partition.sum_chunks(
      width, other_weights_.size(), [&](Matrix& sums, std::size_t begin, std::size_t end) {
        for (std::size_t group = begin; group < end; ++group) {
          double* group_effect = first[group];
          const std::size_t from = get_start(group);
          const std::size_t to = get_start(group + 1);
          for (std::size_t j = 0; j < width; ++j)
            group_effect[j] = first_sums != nullptr ? (*first_sums)[group][j] : 0;
          for (std::size_t entry = from; entry < to; ++entry)
            add_scaled_inline(group_effect, -weight(entry), other_effects[sorted_levels_[entry]], width);
          for (std::size_t j = 0; j < width; ++j) group_effect[j] /= first_weights_[group];
          for (std::size_t row = from; row < to; row += count_other_effects()) {
            const auto levels = std::span(sorted_levels_).subspan(row, count_other_effects());
            for (const std::uint32_t level : levels) {
              add_scaled_inline(sums[level], weight(row), group_effect, width);
              for (const std::uint32_t other : levels)
                add_scaled_inline(sums[level], weight(row), other_effects[other], width);
            }
          }
        }
      });
}

Matrix Absorption::solve_other_effects(Matrix target, std::span<const double> norms) const {
  if (!is_direct) return solve_by_conjugate_gradients(std::move(target), norms);
  Matrix solution(target.get_stride(), other_weights_.size());
  for (std::size_t a = 0; a < other_weights_.size(); ++a) {
    for (std::size_t b = 0; b < other_weights_.size(); ++b)
      add_scaled_inline(solution[a], inverse_[a][b], target[b], target.get_stride());
  }
  return solution;
}

// Conjugate gradients on every column at once, scaled by the levels' weights.
Matrix Absorption::solve_by_conjugate_gradients(Matrix target, std::span<const double> norms) const {
  constexpr int kMaxIterations = 10'000;
  const std::size_t levels = other_weights_.size();
  const std::size_t width = norms.size();
  const auto for_each_cell = [&](const auto& step) {
    for (std::size_t level = 0; level < levels; ++level) {
      for (std::size_t j = 0; j < width; ++j) step(level, j);
    }
  };
  Matrix solution(width, levels);
  Matrix direction(width, levels);
  Matrix first(width, first_weights_.size());
  std::vector<double> previous_squares(width);
  for (int step = 0; step < kMaxIterations; ++step) {
    std::vector<double> residual_squares(width);
    for_each_cell([&](std::size_t level, std::size_t j) {
      residual_squares[j] += target[level][j] * target[level][j] / other_weights_[level];
    });
    for (std::size_t j = 0; j < width; ++j)
      residual_squares[j] =
          residual_squares[j] <= std::pow(kDemeaningError * norms[j], 2) ? 0 : residual_squares[j];
    if (std::ranges::max(residual_squares) == 0) return solution;
    for_each_cell([&](std::size_t level, std::size_t j) {
      direction[level][j] =
          residual_squares[j] == 0
              ? 0
              : (target[level][j] / other_weights_[level]) +
                    (step == 0 ? 0 : direction[level][j] * residual_squares[j] / previous_squares[j]);
    });
    const Matrix image = solve_first_effect(direction, nullptr, first);
    std::vector<double> curvature(width);
    for_each_cell(
        [&](std::size_t level, std::size_t j) { curvature[j] += direction[level][j] * image[level][j]; });
    for_each_cell([&](std::size_t level, std::size_t j) {
      const double step_size = curvature[j] > 0 ? residual_squares[j] / curvature[j] : 0;
      solution[level][j] += step_size * direction[level][j];
      target[level][j] -= step_size * image[level][j];
    });
    previous_squares = residual_squares;
  }
  throw make_input_error(
      "model.no_convergence",
      fmt::format("the {} fixed effects did not converge in 10,000 iterations", effects.size()),
      "check that their levels are well connected");
}

BlockedColumns Absorption::demean_columns(BlockedColumns columns) const {
  const std::size_t count = columns.column_count;
  const std::size_t groups = first_weights_.size();
  const std::size_t levels = groups + other_weights_.size();
  const auto get_start = [this, groups](std::size_t effect) {
    return effect == 0 ? 0 : groups + offsets_[effect];
  };
  // After the levels comes a column for the squared norms.
  Matrix sums =
      RowPartition(columns.row_count, count * 20, count * levels)
          .sum_chunks(count, levels + 1, [&](Matrix& table, std::size_t begin, std::size_t end) {
            BlockValues unweighted;
            columns.for_each_block(begin, end, [&](std::size_t first, std::size_t size, Matrix& block) {
              for (std::size_t j = 0; j < count; ++j) {
                if (weights_) std::copy_n(block[j], size, unweighted.data());
                if (weights_) multiply_elementwise(block[j], &(*weights_)[first], size);
                table[levels][j] += compute_dot(block[j], weights_ ? unweighted.data() : block[j], size);
              }
              for (std::size_t i = 0; i < effects.size(); ++i)
                add_to_levels(block, size, count, &effects[i]->codes[first], table[get_start(i)],
                              table.get_stride());
            });
          });
  for (std::size_t j = 0; j < count; ++j) columns.original_norms.push_back(std::sqrt(sums[levels][j]));

  const auto table = std::make_shared<Matrix>(count, levels + 1);
  Matrix other_effects(count, other_weights_.size());
  Matrix target = solve_first_effect(other_effects, &sums, *table);
  if (count_other_effects() > 0) {
    for (std::size_t i = 0; i < other_weights_.size() * other_effects.get_stride(); ++i)
      target[0][i] = sums[groups][i] - target[0][i];
    other_effects = solve_other_effects(std::move(target), columns.original_norms);
    static_cast<void>(solve_first_effect(other_effects, &sums, *table));
    std::copy_n(other_effects[0], other_weights_.size() * other_effects.get_stride(), (*table)[groups]);
  }
  columns.relative_error_bound = is_direct ? kDemeaningError : 100 * kDemeaningError;
  columns.fill_block = [this, fill = std::move(columns.fill_block), count, table, get_start](
                           std::size_t first, std::size_t size, Matrix& block) {
    fill(first, size, block);
    for (std::size_t i = 0; i < effects.size(); ++i)
      subtract_levels(block, size, count, &effects[i]->codes[first], (*table)[get_start(i)],
                      table->get_stride());
  };
  return columns;
}

void Absorption::add_leverage(std::span<double> leverage) const {
  if (count_other_effects() == 0 || !is_direct) {
    for (std::size_t row = 0; row < leverage.size(); ++row) {
      double one_minus_leverage = 1 - (get_weight(row) / first_weights_[effects[0]->codes[row]]);
      for (std::size_t i = 1; i < effects.size(); ++i)
        one_minus_leverage *= 1 - (get_weight(row) / other_weights_[offsets_[i] + effects[i]->codes[row]]);
      leverage[row] = count_other_effects() == 0 ? leverage[row] + 1 - one_minus_leverage
                                                 : 1 - (one_minus_leverage * (1 - leverage[row]));
    }
    return;
  }
  RowPartition(first_weights_.size(), other_weights_.size() * leverage.size() / first_weights_.size())
      .for_each_chunk([&](std::size_t /*chunk_index*/, std::size_t first, std::size_t end) {
        GroupProfile profile(*this);
        std::vector<double> projection(other_weights_.size());
        for (std::size_t group = first; group < end; ++group) {
          profile.load_group(group);
          for (const std::uint32_t level : profile.levels) projection[level] = 0;
          for (const std::uint32_t level : profile.levels)
            profile.add_at_levels(projection.data(), profile.fractions[level], inverse_[level]);
          double common = 1 / first_weights_[group];
          for (const std::uint32_t level : profile.levels)
            common += profile.fractions[level] * projection[level];
          for (std::size_t position = group_starts_[group]; position < group_starts_[group + 1]; ++position) {
            double row_leverage = common;
            for (const std::uint32_t a : profile.get_levels(position)) {
              row_leverage -= 2 * projection[a];
              for (const std::uint32_t b : profile.get_levels(position)) row_leverage += inverse_[a][b];
            }
            leverage[sorted_rows_[position]] += get_weight(sorted_rows_[position]) * row_leverage;
          }
        }
      });
}

}  // namespace referee::stats
