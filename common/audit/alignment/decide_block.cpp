#include "audit/alignment/decide_block.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "audit/alignment/label_conflicts.hpp"
#include "core/regex/regex.hpp"

namespace referee::audit::alignment {
namespace {

using Reason = AlignmentReason;

// The evidence that a cell's row and column each need, apart from the cell itself.
constexpr double kMinContradictionDigits = 2;
constexpr double kMinIndependentRowDigits = 3;
// A small difference may come from a similar analysis, so more of the block and of the column must agree.
constexpr double kMinNearBlockDigits = 6;
constexpr double kMinNearColumnDigits = 4;
// A block in which many cells differ may be a similar table whose columns were paired by chance, so each
// printed column needs this much evidence of its own.
constexpr double kMinSeparateColumnDigits = 6;
// If more of a printed row or column differs, it is taken for another analysis.
constexpr double kMaxMismatchFraction = 0.15;

struct MismatchCount {
  double cell_count = 0;
  double mismatch_count = 0;
  double digits = 0;          // of the agreeing cells
  double weighted_count = 0;  // a large difference counts half, since a similar analysis would not give one

  void add_cell(const CellPair& cell) {
    const bool is_different = cell.match.comparison == ValueComparison::differs;
    // Zeros and repeated bounds agree in any two similar tables.
    cell_count += is_different || cell.printed->digits >= 0.5 ? 1 : 0.1;
    digits += cell.independent_digits;
    if (!is_different) return;
    ++mismatch_count;
    weighted_count +=
        is_near(cell.printed->value, apply_transformation(cell.match.transformation, cell.computed->value))
            ? 1
            : 0.5;
  }
  [[nodiscard]] bool is_divergent() const {
    return weighted_count > std::max(1.0, kMaxMismatchFraction * cell_count) ||
           (mismatch_count >= 2 && 2 * mismatch_count >= cell_count);
  }
};

struct LineSummary {
  LineRelation relation;
  double prior_digits = 0;
  double digits = 0;  // of its agreeing cells
  std::size_t agreeing_count = 0;
  std::size_t negated_count = 0;
  MismatchCount mismatches;
  std::array<std::size_t, kTransformations.size()> transformation_counts{};
  std::vector<const CellPair*> cells;
  bool has_opposite_label = false;
  std::string conflict;
};

class BlockDecider {
 public:
  BlockDecider(const Block& block, const ComputedIndex& index, bool has_independent_rows)
      : block_(block), index_(index), has_independent_rows_(has_independent_rows), cells_(block.cells) {
    for (const std::size_t axis : {kRowAxis, kColumnAxis})
      lines_.at(axis).resize(block.mapping.at(axis).size());
    for (const CellPair& cell : cells_) {
      for (const std::size_t axis : {kRowAxis, kColumnAxis}) {
        if (cell.match.comparison == ValueComparison::agrees && cell.printed->digits >= 0.5)
          ++get_line(cell, axis)
                .transformation_counts.at(static_cast<std::size_t>(cell.match.transformation));
      }
    }
    for (CellPair& cell : cells_) resolve_transformation(cell);
    for (const CellPair& cell : cells_) summarize_cell(cell);
    for (const std::size_t axis : {kRowAxis, kColumnAxis}) summarize_lines(axis);
  }

  std::vector<IndexedDecision> decide_cells() {
    std::vector<IndexedDecision> decisions;
    for (const CellPair& cell : cells_) {
      AlignmentDecision decision = make_decision(Reason::no_counterpart, index_, *block_.pair.computed,
                                                 *cell.computed, cell.match.transformation);
      decide_cell(cell, decision);
      if (decision.alignment.reason != Reason::no_counterpart)
        decisions.push_back({cell.printed->origin, std::move(decision)});
    }
    return decisions;
  }

 private:
  LineSummary& get_line(const CellPair& cell, std::size_t axis) {
    return lines_.at(axis)[cell.printed->position.at(axis)];
  }
  [[nodiscard]] const MatrixLine& get_printed_line(const CellPair& cell, std::size_t axis) const {
    return block_.pair.get_printed_lines(axis)[cell.printed->position.at(axis)];
  }
  MismatchCount& get_parent(const CellPair& cell, std::size_t axis) {
    return parents_.at(axis)[get_printed_line(cell, axis).parent];
  }
  [[nodiscard]] bool is_from_fit(const CellPair& cell) const { return index_.is_fit(cell.computed->origin); }

  // Gives a differing cell the transformation of its row or column, and rejects one that conflicts with
  // those.
  void resolve_transformation(CellPair& cell) {
    const auto count_uses = [&](Transformation transformation) {
      const auto index = static_cast<std::size_t>(transformation);
      return get_line(cell, kRowAxis).transformation_counts.at(index) +
             get_line(cell, kColumnAxis).transformation_counts.at(index);
    };
    if (cell.match.comparison == ValueComparison::agrees &&
        cell.match.transformation == Transformation::exp_percent) {
      if (count_uses(Transformation::exp_percent) > 2 || count_uses(Transformation::times_100) < 3) return;
      cell.match = {ValueComparison::differs, Transformation::times_100};
    }
    if (cell.match.comparison != ValueComparison::differs) return;
    const auto get_distance = [&](Transformation transformation) {
      return std::abs(apply_transformation(transformation, cell.computed->value).center -
                      cell.printed->value.center);
    };
    for (const Transformation transformation : kTransformations) {
      if (count_uses(transformation) > 0 &&
          get_distance(transformation) < get_distance(cell.match.transformation))
        cell.match.transformation = transformation;
    }
    if (compare_values(cell.printed->value,
                       apply_transformation(cell.match.transformation, cell.computed->value)) !=
        ValueComparison::differs)
      cell.match.comparison = ValueComparison::compatible;
  }

  [[nodiscard]] bool is_near_quantile(const CellPair& cell) const {
    static const Regex quantile(
        R"((?i)quartile|quantile|percentile|pctl|\bIQR\b|\bQ[13]\b|\bQu\b|\bp\d\d\b|\b[27]5 ?(?:%|th))");
    return cell.match.comparison == ValueComparison::differs &&
           is_near(cell.printed->value, cell.computed->value) &&
           std::ranges::any_of(std::array{kRowAxis, kColumnAxis}, [&](std::size_t axis) {
             return quantile.search(get_printed_line(cell, axis).label->text).has_value();
           });
  }

  void summarize_cell(const CellPair& cell) {
    near_quantile_count_ += is_near_quantile(cell) ? 1 : 0;
    const Value& printed = cell.printed->value;
    const Value computed = apply_transformation(cell.match.transformation, cell.computed->value);
    if (cell.match.comparison == ValueComparison::agrees && printed.bound == Value::Bound::none) {
      const double excess = std::abs(printed.center) - std::abs(computed.center);
      rounded_up_count_ += excess > 1e-3 * printed.radius ? 1 : 0;
    }
    truncated_count_ +=
        cell.match.comparison == ValueComparison::differs && is_truncation(printed, computed) ? 1 : 0;
    // A scalar that programs define in several ways may differ although the model is the same.
    const bool is_counted = cell.match.comparison != ValueComparison::differs || !is_from_fit(cell) ||
                            cell.computed->origin_row != kNoIndex || has_one_definition(cell);
    if (is_counted) total_.add_cell(cell);
    for (const std::size_t axis : {kRowAxis, kColumnAxis}) {
      LineSummary& line = get_line(cell, axis);
      line.cells.push_back(&cell);
      if (is_counted) {
        line.mismatches.add_cell(cell);
        get_parent(cell, axis).add_cell(cell);
      }
      line.negated_count += cell.match.comparison == ValueComparison::negated ? 1 : 0;
      if (cell.get_digits() >= 0.5) ++line.agreeing_count;
    }
    if (cell.get_digits() >= 0.5) agreeing_sections_.insert(get_printed_line(cell, kRowAxis).section);
  }

  void discard_differing_neighbors(std::size_t row) {
    std::array<bool, 2>& has_neighbor = lines_[kRowAxis][row].relation.has_neighbor;
    has_neighbor[0] = has_neighbor[0] && lines_[kRowAxis][row - 1].agreeing_count > 0;
    has_neighbor[1] = has_neighbor[1] && lines_[kRowAxis][row + 1].agreeing_count > 0;
  }

  void summarize_lines(std::size_t axis) {
    std::size_t agreeing_count = 0;
    std::size_t labelled_count = 0;
    std::set<std::size_t> used_lines(std::from_range, block_.mapping.at(axis));
    used_lines.erase(kNoIndex);
    for (std::size_t i = 0; i < lines_.at(axis).size(); ++i) {
      LineSummary& line = lines_.at(axis)[i];
      if (line.cells.empty()) continue;
      std::set<double> values;
      for (const CellPair* cell : line.cells)
        line.digits += (axis == kRowAxis ? cell->independent_digits : cell->get_digits()) *
                       (values.insert(cell->printed->value.center).second ? 1 : 0.3);
      line.relation = block_.relate_lines(axis, i);
      // The alternatives are the unused computed lines, and for a line between used ones only those in that
      // range.
      const auto [first, last] = std::pair(*used_lines.begin(), *used_lines.rbegin());
      const bool is_inside = block_.mapping.at(axis)[i] > first && block_.mapping.at(axis)[i] < last;
      const std::size_t unused_count =
          (is_inside ? last - first + 1 : block_.pair.get_computed_lines(axis).size()) - used_lines.size();
      line.relation.selection_cost =
          std::min(line.relation.selection_cost, std::log10(static_cast<double>(unused_count + 1)));
      if (has_independent_rows_ && axis == kRowAxis) discard_differing_neighbors(i);
      line.prior_digits = line.relation.get_prior_digits();
      if (has_independent_rows_ && axis == kRowAxis) line.prior_digits = std::min(line.prior_digits, 1.0);
      line.has_opposite_label =
          are_opposite_levels(*block_.pair.get_printed_lines(axis)[i].label,
                              *block_.pair.get_computed_lines(axis)[block_.mapping.at(axis)[i]].label);
      if (line.negated_count == 0) line.conflict = find_line_conflict(block_, axis, i);
      agreeing_count += line.agreeing_count > 0 ? 1 : 0;
      labelled_count += line.agreeing_count > 0 && line.relation.similarity >= Similarity::close ? 1 : 0;
    }
    // Where the paper retains the labels, a line with another label is another line.
    if (agreeing_count < 3 || 4 * labelled_count < 3 * agreeing_count) return;
    for (std::size_t i = 0; i < lines_.at(axis).size(); ++i) {
      LineSummary& line = lines_.at(axis)[i];
      if (line.agreeing_count == 0 && line.relation.similarity == Similarity::none &&
          !line.relation.has_same_quantity && !block_.pair.get_printed_lines(axis)[i].label->words.empty())
        line.prior_digits = std::min(line.prior_digits, 0.7);
    }
  }

  // Whether the cell's column is from another analysis. A column of standard errors can be so by itself.
  bool is_in_divergent_column(const CellPair& cell) {
    const LineSummary& column = get_line(cell, kColumnAxis);
    if (has_independent_rows_)
      return column.mismatches.is_divergent() &&
             3 * column.mismatches.mismatch_count > column.mismatches.cell_count;
    const bool is_table_established = !is_from_fit(cell) && total_.cell_count >= 30 && !total_.is_divergent();
    if (is_table_established)
      return column.mismatches.mismatch_count >= 2 &&
             2 * column.mismatches.mismatch_count >= column.mismatches.cell_count;
    if (column.mismatches.is_divergent()) return true;
    if (!get_parent(cell, kColumnAxis).is_divergent()) return false;
    std::size_t primary = cell.printed->position[kColumnAxis];
    while (primary > 0 && block_.pair.get_printed_lines(kColumnAxis)[primary].is_secondary) --primary;
    return lines_[kColumnAxis][primary].mismatches.mismatch_count > 0 ||
           cell.match.comparison == ValueComparison::differs;
  }

  bool is_match_established(const CellPair& cell) {
    return std::ranges::all_of(std::array{kRowAxis, kColumnAxis}, [&](std::size_t axis) {
      const LineSummary& line = get_line(cell, axis);
      return line.digits + line.prior_digits - (0.5 * line.mismatches.mismatch_count) >=
             (line.prior_digits >= 0.5 ? 1.2 : 2);
    });
  }

  // Whether the row could be another one with the same label, such as that of another panel.
  bool is_row_ambiguous(const CellPair& cell) {
    const LineSummary& row = get_line(cell, kRowAxis);
    if (row.agreeing_count > 0) return false;
    const MatrixLine& line = get_printed_line(cell, kRowAxis);
    if (row.has_opposite_label || (row.mismatches.mismatch_count > 1 && is_from_fit(cell))) return true;
    return !row.relation.is_in_order() &&
           (line.label_count > 1 || !agreeing_sections_.contains(line.section));
  }

  // Whether the output's row has the printed number at a position that nothing else in the paper's row
  // matches. One of the two rows was then probably divided into cells incorrectly.
  bool is_row_shifted(const CellPair& cell) {
    if (is_from_fit(cell)) return false;
    const LineSummary& row = get_line(cell, kRowAxis);
    const std::size_t axis = block_.pair.get_computed_axis(kRowAxis);
    const auto& computed_entries =
        block_.pair.computed->lines.at(axis)[cell.computed->position.at(axis)].entries;
    const auto is_matched = [&](const MatrixEntry& entry) {
      return std::ranges::any_of(row.cells, [&](const CellPair* other) {
        return (other->computed == &entry || other->printed == &entry) &&
               other->match.comparison == ValueComparison::agrees;
      });
    };
    const bool has_printed_value = std::ranges::any_of(computed_entries, [&](std::size_t index) {
      const MatrixEntry& other = block_.pair.computed->entries[index];
      return compare_values(cell.printed->value, other.value) == ValueComparison::agrees &&
             !is_matched(other);
    });
    const bool has_computed_value =
        std::ranges::any_of(get_printed_line(cell, kRowAxis).entries, [&](std::size_t index) {
          const MatrixEntry& other = block_.pair.printed->entries[index];
          return other.digits >= 1.5 &&
                 compare_values(other.value, cell.computed->value) == ValueComparison::agrees &&
                 !is_matched(other) && block_.mapping[kColumnAxis][other.position[kColumnAxis]] != kNoIndex;
        });
    return has_printed_value || has_computed_value;
  }

  bool is_mismatch_established(const CellPair& cell, const Value& computed) {
    const double trailing_digits = count_trailing_digits(cell.printed->value, computed);
    const LineSummary& row = get_line(cell, kRowAxis);
    const LineSummary& column = get_line(cell, kColumnAxis);
    const bool is_row_named =
        row.relation.similarity >= Similarity::equivalent && !is_from_fit(cell) && !has_independent_rows_;
    if (is_row_ambiguous(cell) || is_row_shifted(cell) ||
        (!is_row_named && get_parent(cell, kRowAxis).is_divergent()))
      return false;
    const double row_digits = row.digits + trailing_digits + row.prior_digits;
    if (row_digits < (has_independent_rows_ ? kMinIndependentRowDigits : kMinContradictionDigits) ||
        column.digits + column.prior_digits + trailing_digits < kMinContradictionDigits)
      return false;
    if (is_from_fit(cell) && cell.computed->origin_row == kNoIndex && trailing_digits == 0 &&
        !has_one_definition(cell))
      return false;
    if (trailing_digits >= 2 || !is_near(cell.printed->value, computed))
      return block_.digits + trailing_digits >= kMinBlockDigits + 1;
    return block_.digits >= kMinNearBlockDigits && !total_.is_divergent() &&
           (!is_from_fit(cell) ||
            column.digits >= kMinNearColumnDigits * (cell.computed->is_derived ? 2 : 1));
  }

  // Whether the cell's scalar is the same in every program.
  [[nodiscard]] bool has_one_definition(const CellPair& cell) const {
    return std::ranges::any_of(std::array{kRowAxis, kColumnAxis}, [&](std::size_t axis) {
      const Quantity quantity =
          block_.pair.computed->lines.at(axis)[cell.computed->position.at(axis)].label->quantity;
      return quantity >= Quantity::n && quantity <= Quantity::within_r_squared;
    });
  }

  // Whether every cell of the row differs by the same factor, as after a change of units.
  bool is_row_rescaled(const CellPair& cell) {
    const LineSummary& row = get_line(cell, kRowAxis);
    if (row.mismatches.mismatch_count < 2 || row.agreeing_count > 0 || cell.computed->value.center == 0)
      return false;
    const double factor = cell.printed->value.center / cell.computed->value.center;
    return std::abs(factor - 1) > 0.2 && std::ranges::all_of(row.cells, [&](const CellPair* other) {
             return is_near(other->printed->value, {factor * other->computed->value.center});
           });
  }

  // Whether the cell is a limit of a reversed row's interval, and so the negation of the other limit.
  const MatrixEntry* find_reversed_limit(const CellPair& cell) {
    if (get_line(cell, kRowAxis).negated_count == 0) return nullptr;
    const std::size_t axis = block_.pair.get_computed_axis(kRowAxis);
    for (const std::size_t index :
         block_.pair.computed->lines.at(axis)[cell.computed->position.at(axis)].entries) {
      const MatrixEntry& other = block_.pair.computed->entries[index];
      const Quantity quantity =
          get_line_quantity(block_.pair.computed->lines.at(1 - axis)[other.position.at(1 - axis)]);
      if ((quantity == Quantity::ci_low || quantity == Quantity::ci_high) &&
          match_values(cell.printed->value, other.value, cell.printed->allowed).comparison ==
              ValueComparison::negated)
        return &other;
    }
    return nullptr;
  }

  void decide_negated(const CellPair& cell, AlignmentDecision& decision) {
    const LineSummary& row = get_line(cell, kRowAxis);
    const bool is_test = index_.get_tables()[cell.computed->origin].kind == ComputedKind::test;
    if ((row.has_opposite_label || is_test) && is_match_established(cell)) {
      decision.alignment.reason = is_from_fit(cell) ? Reason::matches_model : Reason::matches_output;
      return reverse_sign(decision, cell.computed->value, cell.match.transformation);
    }
    const LineSummary& column = get_line(cell, kColumnAxis);
    const bool is_same_term = row.relation.similarity >= Similarity::equivalent ||
                              (!is_from_fit(cell) && row.negated_count == 1 && row.agreeing_count > 2);
    if (is_same_term && column.negated_count == 1 && is_match_established(cell) &&
        block_.digits >= kMinNearBlockDigits) {
      decision.alignment.reason =
          is_from_fit(cell) ? Reason::differs_from_model : Reason::differs_from_output;
    } else if (is_match_established(cell)) {
      decision.alignment.reason = Reason::possible_convention;
      decision.alignment.detail = "the sign is reversed, as it would be with the other reference category";
    }
  }

  void decide_differing(const CellPair& cell, AlignmentDecision& decision) {
    NumberAlignment& alignment = decision.alignment;
    if (const MatrixEntry* limit = find_reversed_limit(cell))
      return decide_negated(
          {cell.printed, limit, match_values(cell.printed->value, limit->value, cell.printed->allowed)},
          decision);
    if (get_line(cell, kRowAxis).has_opposite_label &&
        cell.printed->value.center * decision.computed.center < 0)
      reverse_sign(decision, cell.computed->value, cell.match.transformation);
    if (rounded_up_count_ == 0 && is_truncation(cell.printed->value, decision.computed) &&
        decision.computed.radius < cell.printed->value.radius / 2 &&
        (truncated_count_ > 1 || total_.cell_count < 8)) {
      alignment.reason = Reason::possible_convention;
      alignment.detail = "the paper may truncate its numbers instead of rounding them";
    } else if (is_row_rescaled(cell) || is_rescaled(cell.printed->value, decision.computed)) {
      alignment.reason = Reason::possible_convention;
      alignment.detail = "the paper may use other units";
    } else if (near_quantile_count_ > 1 && is_near_quantile(cell)) {
      alignment.reason = Reason::possible_convention;
      alignment.detail = "programs define quantiles in different ways";
    } else if (is_mismatch_established(cell, decision.computed)) {
      alignment.reason = is_from_fit(cell) ? Reason::differs_from_model : Reason::differs_from_output;
    } else {
      alignment.reason = Reason::weak_correspondence;
    }
  }

  [[nodiscard]] bool is_unexponentiated_ratio(const CellPair& cell) const {
    static const Regex ratio(R"(^(?:a?(?:OR|HR|RR)|IRR|(?i:(?:odds|hazard|risk|rate) ratios?))$)");
    const std::size_t axis = block_.pair.get_computed_axis(kColumnAxis);
    return is_from_fit(cell) && cell.computed->origin_row != kNoIndex &&
           cell.match.transformation == Transformation::none &&
           index_.get_tables()[cell.computed->origin].kind == ComputedKind::model &&
           get_line_quantity(block_.pair.computed->lines.at(axis)[cell.computed->position.at(axis)]) ==
               Quantity::estimate &&
           ratio.search(get_printed_line(cell, kColumnAxis).label->text);
  }

  void decide_cell(const CellPair& cell, AlignmentDecision& decision) {
    NumberAlignment& alignment = decision.alignment;
    const LineSummary& row = get_line(cell, kRowAxis);
    const LineSummary& column = get_line(cell, kColumnAxis);
    if (is_in_divergent_column(cell)) {
      if (!has_independent_rows_ && column.agreeing_count >= 2 &&
          3 * column.agreeing_count >= column.cells.size())
        alignment.reason = Reason::probably_stale;
      return;
    }
    if (!has_independent_rows_ && total_.is_divergent() &&
        get_parent(cell, kColumnAxis).digits < kMinSeparateColumnDigits)
      return;
    switch (cell.match.comparison) {
      case ValueComparison::agrees:
        if (is_match_established(cell) && (!has_independent_rows_ || !row.mismatches.is_divergent()))
          alignment.reason = is_from_fit(cell) ? Reason::matches_model : Reason::matches_output;
        break;
      case ValueComparison::compatible:
        if (is_match_established(cell)) alignment.reason = Reason::insufficient_precision;
        break;
      case ValueComparison::negated: decide_negated(cell, decision); break;
      case ValueComparison::differs: decide_differing(cell, decision); break;
    }
    if (is_unexponentiated_ratio(cell) && alignment.get_status() == AlignmentStatus::regenerated) {
      alignment.reason = Reason::label_conflict;
      alignment.detail = "the heading names a ratio, and the value is its logarithm";
    }
    const std::string& conflict = row.conflict.empty() ? column.conflict : row.conflict;
    if (!conflict.empty() && alignment.get_status() != AlignmentStatus::unchecked) {
      alignment.reason = Reason::label_conflict;
      alignment.detail = conflict;
    }
  }

  const Block& block_;
  const ComputedIndex& index_;
  bool has_independent_rows_;
  std::vector<CellPair> cells_;
  std::array<std::vector<LineSummary>, 2> lines_;                // by axis and printed line
  std::array<std::map<std::size_t, MismatchCount>, 2> parents_;  // by axis and `MatrixLine::parent`
  std::set<std::size_t> agreeing_sections_;                      // of the printed rows
  MismatchCount total_;
  int rounded_up_count_ = 0;
  int truncated_count_ = 0;
  int near_quantile_count_ = 0;
};

}  // namespace

std::vector<IndexedDecision> decide_block(const Block& block, const ComputedIndex& index,
                                          bool has_independent_rows) {
  return BlockDecider(block, index, has_independent_rows).decide_cells();
}

AlignmentDecision make_decision(AlignmentReason reason, const ComputedIndex& index, const Matrix& matrix,
                                const MatrixEntry& computed, Transformation transformation) {
  return {.alignment = {.reason = reason, .source = index.make_source(matrix, computed, transformation)},
          .computed = apply_transformation(transformation, computed.value),
          .source_row = computed.origin_row};
}

void reverse_sign(AlignmentDecision& decision, const Value& computed, Transformation transformation) {
  decision.computed = apply_transformation(transformation, {-computed.center, computed.radius});
  if (auto& source = decision.alignment.source) {
    source->value = decision.computed.center;
    source->transformation =
        source->transformation ? "reversed sign, " + *source->transformation : "reversed sign";
  }
}

}  // namespace referee::audit::alignment
