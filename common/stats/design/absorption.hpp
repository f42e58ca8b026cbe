// Projects fixed effects out of columns, without creating dummies.
//
// The effect with the most levels is eliminated by its group means. That leaves a reduced system for the
// other effects, which is solved directly, or by conjugate gradients if they have more than 1,000 levels.
#pragma once

#include "stats/design/model_frame.hpp"
#include "stats/numeric/columns.hpp"

namespace referee::stats {

class Absorption {
 public:
  explicit Absorption(const ModelFrame& frame);

  // `columns` and the result are both unweighted. This object must outlive the result.
  [[nodiscard]] BlockedColumns demean_columns(BlockedColumns columns) const;
  // Adds the fixed effects' leverage to that of the demeaned columns.
  void add_leverage(std::span<double> leverage) const;

  std::vector<SharedGroups> effects;  // the one with most levels first
  std::size_t rank = 0;
  // If false, the leverages are approximate, and with more than two effects `rank` may be too high.
  bool is_direct = true;

 private:
  class GroupProfile;

  [[nodiscard]] std::size_t count_other_effects() const { return effects.size() - 1; }
  [[nodiscard]] double get_weight(std::size_t row) const { return weights_ ? (*weights_)[row] : 1; }
  void sort_rows();
  void invert_reduced_system();
  void count_components();
  [[nodiscard]] Matrix solve_first_effect(const Matrix& other_effects, const Matrix* first_sums,
                                          Matrix& first) const;
  [[nodiscard]] Matrix solve_other_effects(Matrix target, std::span<const double> norms) const;
  [[nodiscard]] Matrix solve_by_conjugate_gradients(Matrix target, std::span<const double> norms) const;

  data::SharedNumbers weights_;
  // The levels of all effects but the first are numbered consecutively, effect i from `offsets_[i]`.
  std::vector<std::size_t> offsets_;
  std::vector<double> first_weights_;
  std::vector<double> other_weights_;
  // The rows in the order of the first effect.
  std::vector<std::uint32_t> group_starts_;
  data::Indexes sorted_rows_;
  data::Indexes sorted_levels_;  // of the other effects, row after row
  Matrix inverse_;
};

}  // namespace referee::stats
