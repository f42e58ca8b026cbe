#include "audit/alignment/block.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>
#include <set>

#include "audit/alignment/computed_index.hpp"

namespace referee::audit::alignment {
namespace {

constexpr std::size_t kMaxEntryMatches = 600;
constexpr std::size_t kMaxLabelComparisons = 20'000;
constexpr std::size_t kSeedsPerAxis = 2;
constexpr std::size_t kCandidatesPerLine = 6;
constexpr double kMinLineDigits = 0.3;
constexpr double kMismatchCost = 1;
constexpr double kLinesPerCloseLabel = 10;
constexpr double kRepeatedValueFactor = 0.15;
// Keeps a standard error with its estimate, if another column of the paper has the same standard errors.
constexpr double kSameCellBonus = 2;

using LineMapping = std::vector<std::size_t>;

// Returns the line before (`side` 0) or after (1) `line` in its section, or kNoIndex.
std::size_t get_neighbor(const std::vector<MatrixLine>& lines, std::size_t line, std::size_t side) {
  const std::size_t neighbor = side == 0 ? line - 1 : line + 1;
  return neighbor < lines.size() && lines[neighbor].section == lines[line].section ? neighbor : kNoIndex;
}

LineRelation relate_line_pair(const MatrixPair& pair, std::size_t axis, const LineMapping& mapping,
                              std::size_t printed_line, std::size_t computed_line) {
  const auto& printed_lines = pair.get_printed_lines(axis);
  const auto& computed_lines = pair.get_computed_lines(axis);
  const MatrixLine& printed = printed_lines[printed_line];
  const MatrixLine& computed = computed_lines[computed_line];
  LineRelation relation{.similarity = compare_labels(*printed.label, *computed.label)};
  relation.has_same_quantity = get_line_quantity(printed) != Quantity::unknown &&
                               get_line_quantity(printed) == get_line_quantity(computed);
  const bool is_identified = relation.similarity >= Similarity::close || relation.has_same_quantity;
  relation.selection_cost =
      std::log10(is_identified ? static_cast<double>(computed.label_count) : computed.choice_count);
  // In a long table, many other labels are as close.
  if (relation.similarity < Similarity::equivalent)
    relation.selection_cost =
        std::max(relation.selection_cost, std::log10(computed.choice_count / kLinesPerCloseLabel));
  if (computed.outcome != nullptr && compare_labels(*printed.label, *computed.outcome) >= Similarity::close)
    relation.selection_cost = std::max(0.0, relation.selection_cost - 1);
  for (const std::size_t side : {0UZ, 1UZ}) {
    const std::size_t printed_neighbor = side == 0 ? printed_line - 1 : printed_line + 1;
    const std::size_t computed_neighbor = get_neighbor(computed_lines, computed_line, side);
    const std::size_t mapped = printed_neighbor < mapping.size() ? mapping[printed_neighbor] : kNoIndex;
    if (mapped != kNoIndex && (mapped == computed_neighbor || mapped == computed.peers.at(side))) {
      relation.has_neighbor.at(side) = true;
    } else if (computed_neighbor == kNoIndex && get_neighbor(printed_lines, printed_line, side) == kNoIndex) {
      relation.is_at_boundary = true;
    }
  }
  return relation;
}

struct LineCandidate {
  double digits = 0;
  std::size_t printed_line = 0;
  std::size_t computed_line = 0;

  // Of two candidates with equal evidence, the one nearer to the diagonal is greater.
  bool operator<(const LineCandidate& other) const {
    const auto make_key = [](const LineCandidate& candidate) {
      const auto [low, high] = std::minmax(candidate.printed_line, candidate.computed_line);
      return std::tuple(candidate.digits, kNoIndex - (high - low), kNoIndex - candidate.printed_line,
                        kNoIndex - high);
    };
    return make_key(*this) < make_key(other);
  }
};

void retain_best(std::vector<LineCandidate>& candidates, std::size_t count) {
  const auto middle = candidates.begin() + static_cast<std::ptrdiff_t>(std::min(count, candidates.size()));
  std::partial_sort(candidates.begin(), middle, candidates.end(),
                    [](const auto& a, const auto& b) { return b < a; });
  candidates.erase(middle, candidates.end());
}

class BlockSearch {
 public:
  BlockSearch(const MatrixPair& pair, const std::vector<bool>& is_available)
      : pair_(pair), is_available_(is_available), matches_(pair.printed->entries.size()) {}

  Block search_by_values() {
    for (std::size_t i = 0; i < matches_.size(); ++i) {
      const MatrixEntry& entry = pair_.printed->entries[i];
      if (is_available_[entry.origin] && entry.digits >= 0.5)
        matches_[i] = pair_.computed->find_agreeing_entries(entry, kMaxEntryMatches);
    }
    Block best = make_empty_block();
    if (std::ranges::count_if(matches_, [](const auto& matches) { return !matches.empty(); }) < 2)
      return best;
    find_label_candidates();
    for (const std::size_t axis : {kRowAxis, kColumnAxis}) {
      for (const LineCandidate& seed : find_seeds(axis)) {
        if (best.mapping.at(axis)[seed.printed_line] == seed.computed_line && best.digits > 10) continue;
        Block block = make_empty_block();
        block.mapping.at(axis)[seed.printed_line] = seed.computed_line;
        for (const std::size_t next_axis : {1 - axis, axis}) assign_lines(block, next_axis);
        for (const std::size_t next_axis : {1 - axis, axis}) {
          const LineMapping previous = block.mapping.at(next_axis);
          assign_lines(block, next_axis);
          if (block.mapping.at(next_axis) == previous) break;
        }
        for (const std::size_t next_axis : {kRowAxis, kColumnAxis}) add_differing_lines(block, next_axis);
        evaluate_block(block);
        if (block.digits > best.digits) best = std::move(block);
      }
    }
    return best;
  }

  Block search_by_labels() {
    find_label_candidates();
    Block block = make_empty_block();
    for (const std::size_t axis : {kRowAxis, kColumnAxis}) add_differing_lines(block, axis);
    evaluate_block(block);
    return block;
  }

 private:
  [[nodiscard]] Block make_empty_block() const {
    return {.pair = pair_,
            .mapping = {LineMapping(pair_.get_printed_lines(kRowAxis).size(), kNoIndex),
                        LineMapping(pair_.get_printed_lines(kColumnAxis).size(), kNoIndex)}};
  }

  [[nodiscard]] bool has_available_entry(const MatrixLine& line) const {
    return std::ranges::any_of(
        line.entries, [&](std::size_t index) { return is_available_[pair_.printed->entries[index].origin]; });
  }

  void find_label_candidates() {
    for (const std::size_t axis : {kRowAxis, kColumnAxis}) {
      const auto& printed_lines = pair_.get_printed_lines(axis);
      const auto& computed_lines = pair_.get_computed_lines(axis);
      if (printed_lines.size() * computed_lines.size() > kMaxLabelComparisons) continue;
      for (std::size_t i = 0; i < printed_lines.size(); ++i) {
        if (!has_available_entry(printed_lines[i])) continue;
        const Quantity quantity = get_line_quantity(printed_lines[i]);
        std::vector<LineCandidate> candidates;
        for (std::size_t j = 0; j < computed_lines.size(); ++j) {
          const Similarity similarity = compare_labels(*printed_lines[i].label, *computed_lines[j].label);
          if (similarity >= Similarity::close)
            candidates.push_back({static_cast<double>(similarity), i, j});
          else if (quantity != Quantity::unknown && quantity == get_line_quantity(computed_lines[j]))
            candidates.push_back({1, i, j});
        }
        retain_best(candidates, kCandidatesPerLine);
        label_candidates_.at(axis).append_range(candidates);
      }
    }
  }

  // Returns the computed lines that have most of the values of `printed_line`. With a `cross_mapping`, a
  // value counts only at its mapped position.
  [[nodiscard]] std::vector<LineCandidate> rank_lines(std::size_t axis, std::size_t printed_line,
                                                      const LineMapping* cross_mapping) const {
    const std::size_t computed_axis = pair_.get_computed_axis(axis);
    std::unordered_map<std::size_t, std::pair<double, std::size_t>>
        totals;  // the digits, and the last entry counted
    for (const std::size_t index : pair_.get_printed_lines(axis)[printed_line].entries) {
      const MatrixEntry& printed = pair_.printed->entries[index];
      for (const std::size_t match : matches_[index]) {
        const MatrixEntry& computed = pair_.computed->entries[match];
        if (cross_mapping != nullptr &&
            (*cross_mapping)[printed.position.at(1 - axis)] != computed.position.at(1 - computed_axis))
          continue;
        const std::size_t line = computed.position.at(computed_axis);
        auto& [digits, last_index] = totals.try_emplace(line, 0, kNoIndex).first->second;
        if (std::exchange(last_index, index) == index) continue;
        const auto length = static_cast<double>(pair_.get_computed_lines(axis)[line].entries.size());
        const double search_cost = cross_mapping == nullptr ? 0.7 * std::log10(length) : 0;
        digits += std::max(0.05, std::min(printed.digits, computed.digits) - search_cost);
      }
    }
    std::vector<LineCandidate> candidates;
    candidates.reserve(totals.size());
    for (const auto& [line, total] : totals) {
      const auto level_count = static_cast<double>(pair_.get_computed_lines(axis)[line].level_count);
      candidates.push_back({total.first - std::log10(level_count), printed_line, line});
    }
    retain_best(candidates, cross_mapping == nullptr ? 1 : kCandidatesPerLine);
    return candidates;
  }

  [[nodiscard]] std::vector<LineCandidate> find_seeds(std::size_t axis) const {
    std::vector<LineCandidate> seeds;
    for (std::size_t line = 0; line < pair_.get_printed_lines(axis).size(); ++line)
      seeds.append_range(rank_lines(axis, line, nullptr));
    retain_best(seeds, kSeedsPerAxis);
    return seeds;
  }

  [[nodiscard]] std::vector<CellPair> pair_cells(const Block& block, std::size_t axis,
                                                 std::size_t printed_line, std::size_t computed_line) const {
    std::vector<CellPair> cells;
    for (const std::size_t index : pair_.get_printed_lines(axis)[printed_line].entries) {
      const MatrixEntry& printed = pair_.printed->entries[index];
      const std::size_t cross_line = block.mapping.at(1 - axis)[printed.position.at(1 - axis)];
      if (cross_line == kNoIndex || !is_available_[printed.origin]) continue;
      const auto* computed =
          pair_.computed->find_entry(pair_.get_computed_axis(axis), computed_line, cross_line);
      // An estimate does not correspond to a number in brackets.
      if (computed != nullptr && (printed.part != CellPart::first || computed->part != CellPart::later))

        cells.push_back({&printed, computed, match_values(printed.value, computed->value, printed.allowed)});
    }
    return cells;
  }

  [[nodiscard]] double score_line_pair(const Block& block, std::size_t axis, std::size_t printed_line,
                                       std::size_t computed_line) const {
    const std::vector<CellPair> cells = pair_cells(block, axis, printed_line, computed_line);
    if (cells.empty()) return 0;
    const LineMapping& mapping = block.mapping.at(axis);
    double digits = relate_line_pair(pair_, axis, mapping, printed_line, computed_line).get_prior_digits();
    for (const CellPair& cell : cells)
      digits += cell.match.comparison == ValueComparison::differs ? -kMismatchCost : cell.get_digits();
    const auto& lines = pair_.get_printed_lines(axis);
    if (digits > 0 && lines[printed_line].is_secondary && printed_line > 0 &&
        lines[printed_line - 1].parent == lines[printed_line].parent && mapping[printed_line - 1] != kNoIndex)
      digits += kSameCellBonus;
    return digits;
  }

  // Replaces the mapping of `axis`, given that of the other axis. Pairs are accepted in order of evidence,
  // and each one adds to the evidence of its neighbours.
  void assign_lines(Block& block, std::size_t axis) const {
    LineMapping& mapping = block.mapping.at(axis);
    std::ranges::fill(mapping, kNoIndex);
    const auto& computed_lines = pair_.get_computed_lines(axis);
    std::set<std::size_t> used_lines;
    std::priority_queue<LineCandidate> queue;
    const auto enqueue_pair = [&](std::size_t printed_line, std::size_t computed_line) {
      if (printed_line >= mapping.size() || computed_line == kNoIndex || mapping[printed_line] != kNoIndex)
        return;
      const double digits = score_line_pair(block, axis, printed_line, computed_line);
      if (digits > kMinLineDigits) queue.push({digits, printed_line, computed_line});
    };
    for (std::size_t line = 0; line < mapping.size(); ++line) {
      for (const LineCandidate& candidate : rank_lines(axis, line, &block.mapping.at(1 - axis)))
        enqueue_pair(line, candidate.computed_line);
    }
    for (const LineCandidate& candidate : label_candidates_.at(axis))
      enqueue_pair(candidate.printed_line, candidate.computed_line);
    while (!queue.empty()) {
      const auto [digits, printed_line, computed_line] = queue.top();
      queue.pop();
      if (mapping[printed_line] != kNoIndex || !used_lines.insert(computed_line).second) continue;
      mapping[printed_line] = computed_line;
      for (const std::size_t side : {0UZ, 1UZ}) {
        const std::size_t neighbor = side == 0 ? printed_line - 1 : printed_line + 1;
        enqueue_pair(neighbor, get_neighbor(computed_lines, computed_line, side));
        enqueue_pair(neighbor, computed_lines[computed_line].peers.at(side));
      }
      if (axis != kColumnAxis || printed_line + 1 >= mapping.size() ||
          !pair_.get_printed_lines(axis)[printed_line + 1].is_secondary)
        continue;
      for (const LineCandidate& candidate : rank_lines(axis, printed_line + 1, &block.mapping.at(1 - axis)))
        enqueue_pair(printed_line + 1, candidate.computed_line);
    }
  }

  // Maps the remaining lines whose labels identify them, however much their values differ.
  void add_differing_lines(Block& block, std::size_t axis) const {
    LineMapping& mapping = block.mapping.at(axis);
    std::set<std::size_t> used_lines(mapping.begin(), mapping.end());
    const bool has_values = used_lines.size() > 1;
    std::vector<LineCandidate> candidates = label_candidates_.at(axis);
    retain_best(candidates, candidates.size());
    for (const auto& [similarity, printed_line, computed_line] : candidates) {
      const MatrixLine& computed = pair_.get_computed_lines(axis)[computed_line];
      if (mapping[printed_line] != kNoIndex || used_lines.contains(computed_line) ||
          computed.label_count > 1 ||
          (has_values && similarity < static_cast<double>(Similarity::equivalent)))
        continue;
      mapping[printed_line] = computed_line;
      used_lines.insert(computed_line);
    }
  }

  void set_independent_digits(Block& block) const {
    std::map<std::pair<std::size_t, std::size_t>, std::vector<double>> values_by_cell;
    for (CellPair& cell : block.cells) {
      cell.independent_digits = cell.get_digits();
      if (cell.independent_digits == 0) continue;
      const auto [row, column] = cell.printed->position;
      const Value& value = cell.printed->value;
      std::vector<double>& values = values_by_cell[{pair_.get_printed_lines(kRowAxis)[row].parent,
                                                    pair_.get_printed_lines(kColumnAxis)[column].parent}];
      if (!values.empty())
        cell.independent_digits =
            std::min(cell.independent_digits, count_digits({value.center - values[0], value.radius})) *
            (values.size() > 1 ? kRepeatedValueFactor : 1);
      values.push_back(value.center);
    }
  }

  // Returns the cost of choosing `lines`, the agreeing ones on `axis`, and their counterparts.
  static double compute_selection_cost(const Block& block, std::size_t axis,
                                       const std::set<std::size_t>& lines) {
    const double agreeing_fraction =
        static_cast<double>(lines.size()) / static_cast<double>(block.mapping.at(axis).size());
    double cost = 0;
    for (const std::size_t line : lines) {
      const LineRelation relation = block.relate_lines(axis, line);
      // A run of lines pays once for its position, and one differing line does not interrupt it.
      const bool is_in_run =
          relation.has_neighbor[0] &&
          (lines.contains(line - 1) ||
           (lines.contains(line - 2) && block.relate_lines(axis, line - 1).has_neighbor[0]));
      const bool is_named = relation.similarity >= Similarity::close && relation.is_label_specific();
      cost += (is_in_run ? 0.05 : relation.selection_cost) - (is_named ? 0.5 : 0);
      // If few lines agree, they were selected for agreeing.
      if (!is_in_run && !is_named) cost += (1 - agreeing_fraction) * (0.5 - std::log10(agreeing_fraction));
    }
    return cost;
  }

  void evaluate_block(Block& block) const {
    for (std::size_t row = 0; row < block.mapping[kRowAxis].size(); ++row) {
      if (block.mapping[kRowAxis][row] != kNoIndex)
        block.cells.append_range(pair_cells(block, kRowAxis, row, block.mapping[kRowAxis][row]));
    }
    set_independent_digits(block);
    std::set<double> values;
    std::array<std::set<std::size_t>, 2> agreeing_lines;
    for (const CellPair& cell : block.cells) {
      if (cell.match.comparison == ValueComparison::differs) block.digits -= kMismatchCost / 4;
      if (cell.get_digits() == 0) continue;
      block.digits += cell.independent_digits *
                      (values.insert(cell.printed->value.center).second ? 1 : kRepeatedValueFactor);
      for (const std::size_t axis : {kRowAxis, kColumnAxis})
        agreeing_lines.at(axis).insert(cell.printed->position.at(axis));
    }
    for (const std::size_t axis : {kRowAxis, kColumnAxis})
      block.digits -= compute_selection_cost(block, axis, agreeing_lines.at(axis));
    if (values.size() < 2) block.digits = std::min(block.digits, 0.0);
  }

  MatrixPair pair_;
  const std::vector<bool>& is_available_;
  std::vector<std::vector<std::size_t>> matches_;  // by printed entry: the computed entries that agree
  std::array<std::vector<LineCandidate>, 2> label_candidates_;  // by axis; `digits` is the similarity
};

}  // namespace

double LineRelation::get_prior_digits() const {
  static constexpr std::array kLabelDigits = {0.0, 0.7, 1.5, 2.0, 2.0};
  const double label_digits =
      std::max(kLabelDigits.at(static_cast<std::size_t>(similarity)), has_same_quantity ? 1.0 : 0.0);
  if (!is_in_order())
    return (is_label_specific() ? label_digits : std::min(label_digits, 0.5)) - selection_cost;
  return label_digits + ((has_neighbor[0] && has_neighbor[1]) || is_at_boundary ? 2 : 0.7);
}

double CellPair::get_digits() const {
  if (match.comparison > ValueComparison::negated) return 0;
  const double digits = std::min(printed->digits, computed->digits);
  const bool is_direct =
      match.comparison == ValueComparison::agrees && match.transformation == Transformation::none;
  return digits * (is_direct ? 1 : 0.85) * (computed->is_derived ? 0.9 : 1);
}

LineRelation Block::relate_lines(std::size_t axis, std::size_t printed_line) const {
  return relate_line_pair(pair, axis, mapping.at(axis), printed_line, mapping.at(axis)[printed_line]);
}

Block find_block(const MatrixPair& pair, const std::vector<bool>& is_available) {
  return BlockSearch(pair, is_available).search_by_values();
}

double estimate_max_digits(const MatrixPair& pair, const std::vector<bool>& is_available) {
  double digits = 0;
  std::set<double> values;
  for (const MatrixEntry& entry : pair.printed->entries) {
    if (is_available[entry.origin] && pair.computed->has_value_near(entry))
      digits += 0.3 + (entry.digits * (values.insert(entry.value.center).second ? 1 : kRepeatedValueFactor));
  }
  return digits;
}

Block find_block_by_labels(const MatrixPair& pair, const std::vector<bool>& is_available) {
  return BlockSearch(pair, is_available).search_by_labels();
}

}  // namespace referee::audit::alignment
