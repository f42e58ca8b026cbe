#include "audit/alignment/align_table.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "audit/alignment/derived_values.hpp"
#include "audit/alignment/isolated_cells.hpp"
#include "audit/alignment/label_conflicts.hpp"
#include "audit/alignment/stale_table.hpp"
#include "audit/alignment/table_views.hpp"

namespace referee::audit::alignment {
namespace {

constexpr std::size_t kCandidatesPerTable = 6;
constexpr std::size_t kCandidatesPerGroup = 4;
constexpr std::size_t kCandidatesPerRow = 1;
// Of two models that agree equally, this prefers the one that the column describes.
constexpr double kConflictCost = 0.4;
// Rows that may come from anywhere have more ways to agree by chance.
constexpr double kIndependentRowsCost = 1.5;

struct SearchTask {
  MatrixPair pair;
  bool has_independent_rows = false;
  std::size_t model = kNoIndex;  // the computed table, if `pair` is one group of columns and one fit
};

using Decisions = std::map<std::size_t, AlignmentDecision>;  // by inventory index

// How much of a decision is established. A later block replaces only a decision of lower rank.
enum class Rank : std::uint8_t { none, weak, explained, contradicted, matched };

Rank get_decision_rank(const AlignmentDecision& decision) {
  switch (decision.alignment.reason) {
    case AlignmentReason::no_counterpart: return Rank::none;
    case AlignmentReason::weak_correspondence: return Rank::weak;
    case AlignmentReason::differs_from_model:
    case AlignmentReason::differs_from_output: return Rank::contradicted;
    case AlignmentReason::matches_model:
    case AlignmentReason::matches_output:
    case AlignmentReason::label_conflict: return Rank::matched;
    default: return Rank::explained;
  }
}

// Sums the evidence for each computed table.
class CandidateVotes {
 public:
  void add_vote(std::size_t table, double digits) { digits_[table] += digits; }

  [[nodiscard]] std::vector<std::size_t> list_best(std::size_t count) const {
    std::vector<std::pair<double, std::size_t>> ranked;
    ranked.reserve(digits_.size());
    for (const auto& [table, digits] : digits_) ranked.emplace_back(-digits, table);
    count = std::min(count, ranked.size());
    std::ranges::partial_sort(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count));
    std::vector<std::size_t> tables;
    for (const auto& candidate : std::span(ranked).first(count)) tables.push_back(candidate.second);
    return tables;
  }

 private:
  std::unordered_map<std::size_t, double> digits_;
};

class TableAligner {
 public:
  TableAligner(AlignmentContext& context, const paper::Grid& grid, std::span<const std::size_t> numbers)
      : context_(context),
        index_(context.index),
        grid_(grid),
        numbers_(numbers),
        views_(make_table_views(context.paper, grid, numbers, context.labels)) {}

  void align_cells() {
    const std::vector<SearchTask> fit_tasks = list_fit_tasks();
    const std::vector<std::size_t> outputs = list_candidate_outputs();
    std::vector<SearchTask> tasks = fit_tasks;
    for (const std::size_t table : outputs) add_output_tasks(table, tasks);
    store_decisions(cover_table(tasks));
    // The fits are aligned also by themselves, since they show what an output table cannot: that the values
    // were computed, and by which model.
    if (has_output_match()) prefer_fits(cover_table(fit_tasks));
    const Matrix& records = index_.get_records();
    if (has_output_match() || has_unmatched_cell())
      fill_undecided({{{&views_.wide, &records}, true}, {{&views_.stacked, &records, true}, true}});
    tasks = {{{&views_.cells, &records}, true}};
    if (has_unmatched_cell()) {
      for (const std::size_t table : outputs)
        tasks.push_back({{&views_.cells, &index_.get_matrix(table)}, true});
    }
    if (has_output_match() || has_unmatched_cell()) fill_undecided(tasks);
    withdraw_isolated_decisions(context_, grid_, numbers_);
    check_spanning_cells();
    apply_model_conflicts();
    find_stale_cells(context_, grid_, views_);
    for (const std::size_t number : numbers_) context_.is_available[number] = false;
  }

 private:
  [[nodiscard]] paper::GridPosition get_position(std::size_t number) const {
    return context_.paper.numbers[number].cell.value_or(paper::GridPosition());
  }

  [[nodiscard]] bool has_output_match() const {
    return std::ranges::any_of(numbers_, [&](std::size_t number) {
      return context_.decisions[number].alignment.reason == AlignmentReason::matches_output;
    });
  }

  [[nodiscard]] bool has_unmatched_cell() const {
    return std::ranges::any_of(numbers_, [&](std::size_t number) {
      return get_decision_rank(context_.decisions[number]) != Rank::matched;
    });
  }

  // Calls `add_vote` with each table that has the value of `entry`, and the evidence of that.
  void visit_votes(const MatrixEntry& entry, bool is_fit, const auto& add_vote) const {
    if (entry.digits < 0.9) return;
    for (const std::size_t table : index_.find_tables(entry)) {
      if (index_.is_fit(table) != is_fit) continue;
      const double chance_count =
          0.3 * static_cast<double>(index_.get_matrix(table).entries.size()) * std::pow(10, -entry.digits);
      add_vote(table, (0.3 * entry.digits) - std::log10(-std::expm1(-chance_count)));
    }
  }

  [[nodiscard]] std::vector<SearchTask> list_fit_tasks() const {
    std::vector<SearchTask> tasks;
    for (const Matrix& group : views_.groups) {
      std::map<std::size_t, CandidateVotes> votes;  // by panel
      for (const MatrixEntry& entry : group.entries) {
        CandidateVotes& panel_votes = votes[group.lines[kRowAxis][entry.position[kRowAxis]].section];
        visit_votes(entry, true,
                    [&](std::size_t table, double digits) { panel_votes.add_vote(table, digits); });
      }
      std::set<std::size_t> tables;
      for (const auto& [panel, panel_votes] : votes)
        tables.insert_range(panel_votes.list_best(kCandidatesPerGroup));
      for (const std::size_t table : tables)
        tasks.push_back({{&group, &index_.get_matrix(table)}, false, table});
    }
    return tasks;
  }

  [[nodiscard]] std::vector<std::size_t> list_candidate_outputs() const {
    CandidateVotes table_votes;
    std::array<std::map<std::size_t, CandidateVotes>, 2> line_votes;
    for (const MatrixEntry& entry : views_.wide.entries) {
      visit_votes(entry, false, [&](std::size_t table, double digits) {
        table_votes.add_vote(table, digits);
        for (const std::size_t axis : {kRowAxis, kColumnAxis})
          line_votes.at(axis)[views_.wide.lines.at(axis)[entry.position.at(axis)].parent].add_vote(table,
                                                                                                   digits);
      });
    }
    std::set<std::size_t> tables(std::from_range, table_votes.list_best(kCandidatesPerTable));
    for (const auto& [row, votes] : line_votes[kRowAxis])
      tables.insert_range(votes.list_best(kCandidatesPerRow));
    for (const auto& [column, votes] : line_votes[kColumnAxis])
      tables.insert_range(votes.list_best(kCandidatesPerGroup / 2));
    return {tables.begin(), tables.end()};
  }

  void add_output_tasks(std::size_t table, std::vector<SearchTask>& tasks) const {
    for (const Matrix* view : {&views_.wide, &views_.stacked}) {
      for (const bool is_transposed : {false, true})
        tasks.push_back({{view, &index_.get_matrix(table), is_transposed}});
    }
  }

  ModelConflicts find_conflicts(std::size_t table, std::span<const std::size_t> numbers) const {
    std::set<std::size_t> term_rows;
    for (const std::size_t number : numbers) {
      const Quantity quantity =
          context_.labels.get_label(grid_.rows[get_position(number).row].label).quantity;
      if (quantity == Quantity::unknown) term_rows.insert(get_position(number).row);
    }
    const paper::GridPosition first = get_position(numbers[0]);
    return find_model_conflicts({&grid_, first.column, grid_.rows[first.row].panel, term_rows.size()},
                                index_.get_tables()[table], context_.outcome_keys);
  }

  [[nodiscard]] Block search_block(const SearchTask& task) const {
    Block block = find_block(task.pair, context_.is_available);
    if (task.pair.computed != &index_.get_records()) block.digits -= index_.get_selection_cost();
    if (task.has_independent_rows) block.digits -= kIndependentRowsCost;
    if (task.model != kNoIndex && block.digits >= kMinBlockDigits + kConflictCost) {
      std::vector<std::size_t> numbers;
      numbers.reserve(block.cells.size());
      for (const CellPair& cell : block.cells) numbers.push_back(cell.printed->origin);
      if (find_conflicts(task.model, numbers).has_conflict()) block.digits -= kConflictCost;
    }
    return block;
  }

  // Accepts blocks in order of evidence. A cell that one block matches is unavailable to later ones, so a
  // cell that differs can be matched elsewhere only together with enough other unmatched cells.
  Decisions cover_table(std::span<const SearchTask> tasks) {
    for (const std::size_t number : numbers_) context_.is_available[number] = true;
    // Evidence only decreases as cells become unavailable, so a task is searched again only when it is first.
    std::priority_queue<std::pair<double, std::size_t>> queue;
    std::vector<std::optional<Block>> blocks(tasks.size());
    for (std::size_t i = 0; i < tasks.size(); ++i)
      queue.emplace(std::numeric_limits<double>::max(), tasks.size() - 1 - i);
    Decisions decisions;
    while (!queue.empty()) {
      const auto [priority, key] = queue.top();
      queue.pop();
      const SearchTask& task = tasks[tasks.size() - 1 - key];
      std::optional<Block>& block = blocks[key];
      const auto is_available = [&](const CellPair& cell) {
        return context_.is_available[cell.printed->origin];
      };
      if (!block || !std::ranges::all_of(block->cells, is_available)) {
        block.reset();
        double digits = estimate_max_digits(task.pair, context_.is_available);
        if (digits >= priority) digits = block.emplace(search_block(task)).digits;
        if (digits >= kMinBlockDigits) queue.emplace(digits, key);
      } else if (accept_block(*block, task, decisions)) {
        queue.emplace(block->digits, key);
      }
    }
    return decisions;
  }

  // Returns whether any cell became unavailable.
  bool accept_block(const Block& block, const SearchTask& task, Decisions& decisions) {
    bool has_match = false;
    for (auto& [number, decision] : decide_block(block, index_, task.has_independent_rows)) {
      const Rank rank = get_decision_rank(decision);
      if (rank == Rank::matched) {
        context_.is_available[number] = false;
        has_match = true;
      }
      // A similar analysis that agrees less is no better evidence than the one that was found to differ.
      const AlignmentDecision& previous = decisions[number];
      if (rank > get_decision_rank(previous) &&
          (rank != Rank::contradicted || get_decision_rank(previous) < Rank::explained))
        decisions[number] = std::move(decision);
    }
    return has_match;
  }

  void store_decisions(Decisions decisions) {
    for (auto& [number, decision] : decisions) context_.decisions[number] = std::move(decision);
  }

  void prefer_fits(Decisions decisions) {
    for (auto& [number, decision] : decisions) {
      AlignmentDecision& current = context_.decisions[number];
      if (current.alignment.reason == AlignmentReason::matches_output &&
          get_decision_rank(decision) == Rank::matched)
        current = std::move(decision);
    }
  }

  // Decides the cells that no block has decided. It also matches contradicted cells if at least two in a row
  // agree.
  void fill_undecided(const std::vector<SearchTask>& tasks) {
    Decisions decisions = cover_table(tasks);
    std::map<std::size_t, int> match_counts;  // of contradicted cells, by row
    for (const auto& [number, decision] : decisions) {
      if (get_decision_rank(decision) == Rank::matched &&
          get_decision_rank(context_.decisions[number]) == Rank::contradicted)
        ++match_counts[get_position(number).row];
    }
    for (auto& [number, decision] : decisions) {
      AlignmentDecision& current = context_.decisions[number];
      const Rank rank = get_decision_rank(current);
      const bool is_match = get_decision_rank(decision) == Rank::matched;
      if ((rank < Rank::explained && get_decision_rank(decision) > rank) ||
          (is_match && rank == Rank::contradicted && match_counts[get_position(number).row] >= 2) ||
          (is_match && current.alignment.reason == AlignmentReason::insufficient_precision) ||
          (decision.alignment.reason == AlignmentReason::matches_model &&
           current.alignment.reason == AlignmentReason::matches_output))
        current = std::move(decision);
    }
  }

  // A cell that spans several columns states its number for the model of each.
  void check_spanning_cells() {
    std::map<std::pair<std::size_t, std::size_t>, std::set<std::size_t>> models;  // by panel and column
    for (const std::size_t number : numbers_) {
      const NumberAlignment& alignment = context_.decisions[number].alignment;
      const paper::GridPosition position = get_position(number);
      if (alignment.source && alignment.reason == AlignmentReason::matches_model)
        models[{grid_.rows[position.row].panel, position.column}].insert(alignment.source->table);
    }
    for (const MatrixEntry& entry : views_.wide.entries) {
      NumberAlignment& alignment = context_.decisions[entry.origin].alignment;
      const paper::GridPosition position = get_position(entry.origin);
      const paper::GridRow& row = grid_.rows[position.row];
      const auto has_value = [&](std::size_t table) {
        return index_.get_matrix(table).has_value_near(entry);
      };
      for (std::size_t offset = 1; offset < row.cells[position.column].column_count; ++offset) {
        if (alignment.reason == AlignmentReason::matches_model &&
            std::ranges::none_of(models[{row.panel, position.column + offset}], has_value))
          alignment = {};
      }
    }
  }

  void apply_model_conflicts() {
    std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>> columns;  // by group and model
    for (const std::size_t number : numbers_) {
      const NumberAlignment& alignment = context_.decisions[number].alignment;
      if (alignment.source && alignment.get_status() != AlignmentStatus::unchecked &&
          index_.get_tables()[alignment.source->table].kind == ComputedKind::model)
        columns[{views_.group_by_column[get_position(number).column], alignment.source->table}].push_back(
            number);
    }
    std::vector<ModelConflicts> conflicts;
    conflicts.reserve(columns.size());
    for (const auto& [key, numbers] : columns) conflicts.push_back(find_conflicts(key.second, numbers));
    for (const auto member :
         {&ModelConflicts::caption_estimator, &ModelConflicts::weights, &ModelConflicts::clusters}) {
      if (std::ranges::any_of(conflicts, &std::string::empty, member)) continue;
      for (ModelConflicts& conflict : conflicts) {
        if (conflict.column.empty()) conflict.column = conflict.*member;
      }
    }
    auto conflict = conflicts.begin();
    for (const auto& [key, numbers] : columns) {
      for (const std::size_t number : numbers)
        apply_conflict(conflict->column, context_.decisions[number].alignment);
      ++conflict;
    }
  }

  [[nodiscard]] bool is_standardization_stated() const {
    const auto is_stated = [](const MatrixLine& line) { return mentions_standardization(line.label->text); };
    return mentions_standardization(grid_.caption + " " + grid_.notes) ||
           std::ranges::any_of(views_.wide.lines[kRowAxis], is_stated) ||
           std::ranges::any_of(views_.wide.lines[kColumnAxis], is_stated);
  }

  void apply_conflict(const std::string& conflict, NumberAlignment& alignment) const {
    if (!conflict.empty()) {
      alignment.reason = AlignmentReason::label_conflict;
      alignment.detail = conflict;
    } else if (alignment.source &&
               (alignment.source->column.starts_with("standardized ") ||
                alignment.source->column.starts_with("per-SD ")) &&
               !is_standardization_stated()) {
      alignment.reason = AlignmentReason::possible_convention;
      alignment.detail = "the table does not say that its coefficients are standardized";
    }
  }

  AlignmentContext& context_;
  const ComputedIndex& index_;
  const paper::Grid& grid_;
  std::span<const std::size_t> numbers_;
  TableViews views_;
};

}  // namespace

void align_table(AlignmentContext& context, const paper::Grid& grid, std::span<const std::size_t> numbers) {
  if (!numbers.empty()) TableAligner(context, grid, numbers).align_cells();
}

}  // namespace referee::audit::alignment
