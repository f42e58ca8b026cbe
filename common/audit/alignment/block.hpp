// The search for a block: rows and columns of a paper's matrix that correspond to those of a computed one.
#pragma once

#include "audit/alignment/matrix.hpp"

namespace referee::audit::alignment {

// Axes are the paper's, unless a name says otherwise.
struct MatrixPair {
  const Matrix* printed = nullptr;
  const Matrix* computed = nullptr;
  bool is_transposed = false;

  [[nodiscard]] std::size_t get_computed_axis(std::size_t axis) const {
    return is_transposed ? 1 - axis : axis;
  }
  [[nodiscard]] const std::vector<MatrixLine>& get_printed_lines(std::size_t axis) const {
    return printed->lines.at(axis);
  }
  [[nodiscard]] const std::vector<MatrixLine>& get_computed_lines(std::size_t axis) const {
    return computed->lines.at(get_computed_axis(axis));
  }
};

// What a pair of lines has in common apart from its values.
struct LineRelation {
  Similarity similarity = Similarity::none;
  bool has_same_quantity = false;      // by a hint
  std::array<bool, 2> has_neighbor{};  // whether the lines before, and after, the pair also correspond
  bool is_at_boundary = false;         // on a side without such a neighbour, both sections end

  double selection_cost = 0;  // of choosing the computed line, given only its label

  [[nodiscard]] bool is_in_order() const { return has_neighbor[0] || has_neighbor[1]; }
  // Returns whether the label leaves at most three computed lines to choose from.
  [[nodiscard]] bool is_label_specific() const { return selection_cost < 0.5; }
  // Returns the evidence that the lines correspond. It is negative if neither label nor order identifies the
  // line.
  [[nodiscard]] double get_prior_digits() const;
};

struct CellPair {
  const MatrixEntry* printed = nullptr;
  const MatrixEntry* computed = nullptr;
  ValueMatch match;
  // The part of `get_digits` that the other numbers of its printed cell do not imply, as an estimate and one
  // limit imply the other limit.
  double independent_digits = 0;

  // Returns the evidence of this pair's agreement, or 0.
  [[nodiscard]] double get_digits() const;
};

struct Block {
  MatrixPair pair;
  // By axis and printed line: the computed line, or kNoIndex. No two printed lines have the same one.
  std::array<std::vector<std::size_t>, 2> mapping;
  std::vector<CellPair> cells;  // where both matrices have an entry
  double digits = 0;            // the evidence of all agreements, less the cost of choosing the lines

  // `printed_line` must be mapped.
  [[nodiscard]] LineRelation relate_lines(std::size_t axis, std::size_t printed_line) const;
};

// Returns the block with the most evidence that a search from the best-agreeing lines finds. It uses only the
// printed entries whose `origin` is set in `is_available`. The block may be empty.
Block find_block(const MatrixPair& pair, const std::vector<bool>& is_available);

// Returns a cheap upper bound of the evidence of `find_block`'s result.
double estimate_max_digits(const MatrixPair& pair, const std::vector<bool>& is_available);

// Returns the block that labels alone give.
Block find_block_by_labels(const MatrixPair& pair, const std::vector<bool>& is_available);

}  // namespace referee::audit::alignment
