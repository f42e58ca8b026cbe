#include "audit/alignment/stale_table.hpp"

#include <algorithm>
#include <cmath>

namespace referee::audit::alignment {
namespace {

constexpr std::size_t kMaxStaleCandidates = 12;
constexpr double kMaxMeanDistance = 0.25;

bool is_undecided(const AlignmentDecision& decision) {
  return decision.alignment.reason == AlignmentReason::no_counterpart ||
         decision.alignment.reason == AlignmentReason::weak_correspondence ||
         decision.alignment.reason == AlignmentReason::probably_stale;
}

// Returns the only output table with the caption of `grid`, or kNoIndex.
std::size_t find_table_by_caption(const AlignmentContext& context, const paper::Grid& grid) {
  const Label& caption = context.labels.get_label(grid.caption);
  std::size_t found = kNoIndex;
  for (std::size_t table = 0; table < context.index.get_tables().size(); ++table) {
    const ComputedTable& computed = context.index.get_tables()[table];
    if (computed.kind != ComputedKind::table || computed.name.empty()) continue;
    const Label& name = context.labels.get_label(computed.name);
    const std::string prefix = context.labels.get_label(grid.name).key;
    if (name.words.size() < 3 || (caption.key != name.key && caption.key != prefix + name.key)) continue;
    if (found != kNoIndex) return kNoIndex;
    found = table;
  }
  return found;
}

// Returns a number from 0 for equal values to 1.
double get_relative_distance(const Value& printed, const Value& computed) {
  const double scale = std::abs(printed.center) + std::abs(computed.center) + (4 * printed.radius);
  return printed.bound != Value::Bound::none || scale == 0
             ? 0
             : std::min(1.0, 2 * std::abs(printed.center - computed.center) / scale);
}

// Returns the tables with most of the row labels of `view`, and of those the ones with the closest first
// values.
std::vector<std::size_t> list_stale_candidates(const AlignmentContext& context, const Matrix& view,
                                               bool is_fit) {
  std::unordered_map<const Label*, const MatrixLine*> rows_by_label;
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t table = 0; table < context.index.get_tables().size(); ++table) {
    const Matrix& matrix = context.index.get_matrix(table);
    if (context.index.is_fit(table) != is_fit || matrix.lines[kRowAxis].size() > 200) continue;
    double score = 0;
    for (const MatrixLine& line : matrix.lines[kRowAxis]) {
      const auto [row, is_new] = rows_by_label.try_emplace(line.label, nullptr);
      if (is_new) {
        const auto similar = std::ranges::find_if(view.lines[kRowAxis], [&](const MatrixLine& printed) {
          return compare_labels(*printed.label, *line.label) >= Similarity::close;
        });
        if (similar != view.lines[kRowAxis].end()) row->second = &*similar;
      }
      if (row->second != nullptr)
        score += 2 - get_relative_distance(view.entries[row->second->entries[0]].value,
                                           matrix.entries[line.entries[0]].value);
    }
    if (score >= 2) ranked.emplace_back(-score, table);
  }
  std::ranges::sort(ranked);
  std::vector<std::size_t> tables;
  for (const auto& candidate : std::span(ranked).first(std::min(ranked.size(), kMaxStaleCandidates)))
    tables.push_back(candidate.second);
  return tables;
}

void mark_stale_view(AlignmentContext& context, const Matrix& view, bool is_fit) {
  const auto open_count = std::ranges::count_if(view.entries, [&](const MatrixEntry& entry) {
    return is_undecided(context.decisions[entry.origin]) &&
           context.decisions[entry.origin].alignment.reason != AlignmentReason::probably_stale;
  });
  if (2 * open_count <= std::ssize(view.entries)) return;
  std::optional<Block> best;
  double min_distance = kMaxMeanDistance;
  for (const std::size_t table : list_stale_candidates(context, view, is_fit)) {
    Block block = find_block_by_labels({&view, &context.index.get_matrix(table)}, context.is_available);
    if (block.cells.size() < 4 || 10 * block.cells.size() < 6 * view.entries.size()) continue;
    auto distance = 0.5 * static_cast<double>(view.entries.size() - block.cells.size());
    for (const CellPair& cell : block.cells)
      distance += get_relative_distance(cell.printed->value, cell.computed->value);
    distance /= static_cast<double>(view.entries.size());
    if (distance >= min_distance) continue;
    min_distance = distance;
    best = std::move(block);
  }
  if (!best) return;
  for (const CellPair& cell : best->cells) {
    if (AlignmentDecision& decision = context.decisions[cell.printed->origin]; is_undecided(decision))
      decision = make_decision(AlignmentReason::probably_stale, context.index, *best->pair.computed,
                               *cell.computed, Transformation::none);
  }
}

// The same caption, row label and heading establish a cell's counterpart without any agreement.
void decide_by_caption(AlignmentContext& context, const Matrix& view, std::size_t table) {
  const Block block = find_block_by_labels({&view, &context.index.get_matrix(table)}, context.is_available);
  for (const CellPair& cell : block.cells) {
    AlignmentDecision& decision = context.decisions[cell.printed->origin];
    if (!is_undecided(decision)) continue;
    const bool has_equal_labels =
        std::ranges::all_of(std::array{kRowAxis, kColumnAxis}, [&](std::size_t axis) {
          const std::size_t line = cell.printed->position.at(axis);
          return block.relate_lines(axis, line).similarity == Similarity::equal &&
                 view.lines.at(axis)[line].label_count == 1;
        });
    AlignmentReason reason = AlignmentReason::probably_stale;
    if (has_equal_labels && cell.match.comparison == ValueComparison::agrees)
      reason = AlignmentReason::matches_output;
    if (has_equal_labels && cell.match.comparison == ValueComparison::differs &&
        !is_rescaled(cell.printed->value, cell.computed->value))
      reason = AlignmentReason::differs_from_output;
    decision =
        make_decision(reason, context.index, *block.pair.computed, *cell.computed, cell.match.transformation);
    decision.is_stale = reason == AlignmentReason::differs_from_output;
    if (decision.is_stale)
      decision.alignment.detail =
          "the run wrote a table with this caption and other values, so the paper's is probably stale";
  }
}

}  // namespace

void find_stale_cells(AlignmentContext& context, const paper::Grid& grid, const TableViews& views) {
  const auto is_open = [&](const MatrixEntry& entry) {
    return is_undecided(context.decisions[entry.origin]);
  };
  if (std::ranges::none_of(views.wide.entries, is_open)) return;
  for (const MatrixEntry& entry : views.wide.entries) context.is_available[entry.origin] = true;
  if (const std::size_t table = find_table_by_caption(context, grid); table != kNoIndex)
    return decide_by_caption(context, views.wide, table);
  for (const Matrix& group : views.groups) mark_stale_view(context, group, true);
  mark_stale_view(context, views.wide, false);
}

}  // namespace referee::audit::alignment
