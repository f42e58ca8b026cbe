#include "audit/alignment/alignment.hpp"

#include <algorithm>

#include "audit/alignment/align_sentences.hpp"
#include "audit/alignment/align_table.hpp"
#include "audit/alignment/align_text.hpp"

namespace referee::audit {
namespace {

using alignment::AlignmentContext;
using alignment::AlignmentDecision;

bool is_valid_position(const PaperNumbers& paper, const paper::GridPosition& position) {
  if (position.table >= paper.tables.size()) return false;
  const auto& rows = paper.tables[position.table].rows;
  return position.row < rows.size() && position.column < rows[position.row].cells.size() &&
         position.number < rows[position.row].cells[position.column].numbers.size();
}

// Withdraws a small contradiction if another cell of the paper has the model's value. The differing column is
// then more probably a similar model that the run did not fit.
void withdraw_near_duplicates(AlignmentContext& context) {
  const auto make_key = [](const ComputedSource& source) {
    return std::tuple(source.table, source.row, source.column);
  };
  std::set<std::tuple<std::size_t, std::string, std::string>> matched_sources;
  for (const AlignmentDecision& decision : context.decisions) {
    if (const auto& source = decision.alignment.source;
        source && decision.alignment.reason == AlignmentReason::matches_model)
      matched_sources.insert(make_key(*source));
  }
  for (std::size_t number = 0; number < context.decisions.size(); ++number) {
    AlignmentDecision& decision = context.decisions[number];
    const auto& source = decision.alignment.source;
    if (!source || decision.alignment.reason != AlignmentReason::differs_from_model ||
        !matched_sources.contains(make_key(*source)))
      continue;
    const auto printed = alignment::parse_value(context.paper.numbers[number].value, "");
    if (printed && is_near(*printed, decision.computed) &&
        count_trailing_digits(*printed, decision.computed) < 2)
      decision.alignment.reason = AlignmentReason::weak_correspondence;
  }
}

// Returns whether `stars` are those of `p` under `legend`, or nullopt if the legend does not have them.
std::optional<bool> check_stars(const std::string& stars, const std::map<std::string, double>& legend,
                                double p) {
  if (legend.empty() || (!stars.empty() && !legend.contains(stars))) return std::nullopt;
  const double level = stars.empty() ? 2 : legend.at(stars);
  return p <= level && std::ranges::none_of(legend, [&](const auto& symbol) {
           return symbol.second < level && p < symbol.second;
         });
}

// Checks the stars of each estimate whose standard error is from the same row of the same model.
void set_star_checks(AlignmentContext& context, std::span<const std::size_t> cells) {
  const alignment::Matrix& records = context.index.get_records();
  std::map<std::size_t, std::size_t> estimates_by_result;
  for (const std::size_t number : cells) {
    const paper::InventoryEntry& entry = context.paper.numbers[number];
    const AlignmentDecision& decision = context.decisions[number];
    if (!entry.result || *entry.result >= context.paper.results.size() ||
        decision.alignment.reason != AlignmentReason::matches_model || !decision.alignment.source)
      continue;
    if (entry.role == "estimate") estimates_by_result[*entry.result] = number;
    const paper::Statistic& result = context.paper.results[*entry.result];
    const std::size_t row = context.index.find_record(decision.alignment.source->table, decision.source_row);
    if (entry.role != "std_error" || !estimates_by_result.contains(*entry.result) || !result.stars ||
        !result.table || result.tails == 1 || row == alignment::kNoIndex)
      continue;
    std::optional<bool>& is_correct =
        context.decisions[estimates_by_result[*entry.result]].alignment.has_correct_stars;
    for (const std::size_t index : records.lines[alignment::kRowAxis][row].entries) {
      const alignment::MatrixEntry& field = records.entries[index];
      if (is_correct != true &&
          get_line_quantity(records.lines[alignment::kColumnAxis][field.position[alignment::kColumnAxis]]) ==
              alignment::Quantity::p)
        is_correct = check_stars(*result.stars, result.table->legend, field.value.center);
    }
  }
}

TableAlignment summarize_table(std::span<const AlignmentDecision> decisions,
                               std::span<const std::size_t> cells) {
  std::set<std::size_t> sources;
  std::set<std::size_t> stale_sources;
  for (const std::size_t number : cells) {
    const NumberAlignment& decided = decisions[number].alignment;
    if (decided.source && decided.get_status() != AlignmentStatus::unchecked)
      sources.insert(decided.source->table);
    if (decided.source && (decided.reason == AlignmentReason::probably_stale || decisions[number].is_stale))
      stale_sources.insert(decided.source->table);
  }
  return {{sources.begin(), sources.end()}, {stale_sources.begin(), stale_sources.end()}};
}

}  // namespace

Alignment align_numbers(const PaperNumbers& paper, std::span<const ComputedTable> computed) {
  alignment::LabelCache labels;
  const alignment::ComputedIndex index(computed, paper.text, labels);
  AlignmentContext context{paper,
                           index,
                           labels,
                           {},
                           std::vector<AlignmentDecision>(paper.numbers.size()),
                           std::vector<bool>(paper.numbers.size())};
  for (const ComputedTable& table : computed) {
    if (table.kind == ComputedKind::model && table.model)
      context.outcome_keys.insert(labels.get_label(table.model->outcome.value_or("")).key);
  }
  std::vector<std::vector<std::size_t>> cells_by_table(paper.tables.size());
  std::vector<std::size_t> prose;
  for (std::size_t number = 0; number < paper.numbers.size(); ++number) {
    const paper::InventoryEntry& entry = paper.numbers[number];
    if (entry.defect)
      context.decisions[number].alignment.reason = AlignmentReason::unreadable;
    else if (!entry.cell)
      prose.push_back(number);
    else if (is_valid_position(paper, *entry.cell))
      cells_by_table[entry.cell->table].push_back(number);
  }
  for (std::size_t table = 0; table < paper.tables.size(); ++table) {
    align_table(context, paper.tables[table], cells_by_table[table]);
    set_star_checks(context, cells_by_table[table]);
  }
  withdraw_near_duplicates(context);
  align_text(context, prose);
  align_sentences(context, prose);

  Alignment result;
  for (std::size_t number = 0; number < paper.numbers.size(); ++number) {
    NumberAlignment& decided = context.decisions[number].alignment;
    if (paper.numbers[number].is_ocr && decided.get_status() == AlignmentStatus::contradicted)
      decided.reason = AlignmentReason::ocr_mismatch;
    if (paper.numbers[number].is_ocr && decided.has_correct_stars == false) decided.has_correct_stars.reset();
    result.numbers.push_back(decided);
  }
  for (const auto& cells : cells_by_table) result.tables.push_back(summarize_table(context.decisions, cells));
  return result;
}

}  // namespace referee::audit
