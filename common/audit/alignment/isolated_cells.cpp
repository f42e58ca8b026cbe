#include "audit/alignment/isolated_cells.hpp"

#include <algorithm>
#include <map>

namespace referee::audit::alignment {
namespace {

struct LineSupport {
  int number_count = 0;
  int match_count = 0;

  // Returns whether at least half of the line's other numbers match, or nullopt if it has none.
  [[nodiscard]] std::optional<bool> is_supported(bool is_match) const {
    if (number_count == 1) return std::nullopt;
    return 2 * (match_count - (is_match ? 1 : 0)) >= number_count - 1;
  }
};

bool is_matched_decision(const NumberAlignment& alignment) {
  return alignment.get_status() == AlignmentStatus::regenerated ||
         alignment.reason == AlignmentReason::label_conflict;
}

}  // namespace

void withdraw_isolated_decisions(AlignmentContext& context, const paper::Grid& grid,
                                 std::span<const std::size_t> numbers) {
  std::map<std::size_t, LineSupport> rows;
  std::map<std::pair<std::size_t, std::size_t>, LineSupport> columns;  // by panel and column
  const auto get_lines = [&](std::size_t number) {
    const auto position = context.paper.numbers[number].cell.value_or(paper::GridPosition());
    return std::array{&rows[position.row], &columns[{grid.rows[position.row].panel, position.column}]};
  };
  for (const std::size_t number : numbers) {
    for (LineSupport* line : get_lines(number)) {
      ++line->number_count;
      line->match_count += is_matched_decision(context.decisions[number].alignment) ? 1 : 0;
    }
  }
  for (const std::size_t number : numbers) {
    AlignmentDecision& decision = context.decisions[number];
    if (decision.alignment.get_status() == AlignmentStatus::unchecked) continue;
    const bool is_match = is_matched_decision(decision.alignment);
    const auto [row, column] = get_lines(number);
    if (column->is_supported(is_match) != false) continue;
    const auto printed = parse_value(context.paper.numbers[number].value, "");
    // A similar analysis can give a whole row but for one small difference.
    const bool is_small_difference = !is_match && printed && is_near(*printed, decision.computed);
    const auto& cells =
        grid.rows[context.paper.numbers[number].cell.value_or(paper::GridPosition()).row].cells;
    const bool has_other_cells =
        std::ranges::count_if(cells, [](const auto& cell) { return !cell.numbers.empty(); }) > 1;
    if (has_other_cells && row->is_supported(is_match) == true && !is_small_difference) continue;
    if (is_match)
      decision = {};
    else
      decision.alignment.reason = AlignmentReason::weak_correspondence;
  }
}

}  // namespace referee::audit::alignment
