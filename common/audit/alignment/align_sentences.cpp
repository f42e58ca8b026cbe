#include "audit/alignment/align_sentences.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "audit/alignment/sentence.hpp"
#include "audit/alignment/table_views.hpp"

namespace referee::audit::alignment {
namespace {

constexpr double kMinKeyDigits = 1.5;
constexpr double kMinCellKeyDigits = 2.5;  // three significant digits
constexpr std::size_t kMaxKeyMatches = 300;
constexpr std::size_t kMaxRecordFields = 60;
// An estimate identifies a cell only if few other cells are within this many of its rounding radii.
constexpr double kNeighborhoodRadii = 100;

bool is_regenerated(const AlignmentDecision& decision) {
  return decision.alignment.get_status() == AlignmentStatus::regenerated;
}

class SentenceAligner {
 public:
  explicit SentenceAligner(AlignmentContext& context)
      : context_(context), index_(context.index), records_(index_.get_records()) {
    for (std::size_t number = 0; number < context.decisions.size(); ++number) {
      const paper::InventoryEntry& entry = context.paper.numbers[number];
      if (!entry.cell || !is_regenerated(context.decisions[number])) continue;
      cells_by_row_[{entry.cell->table, entry.cell->row}].push_back(number);
      cells_by_value_.emplace_back(context.decisions[number].computed.center, number);
    }
    std::ranges::sort(cells_by_value_);
    for (std::size_t row = 0; row < records_.lines[kRowAxis].size(); ++row)
      test_count_ += is_test_record(row) ? 1 : 0;
  }

  // Returns whether a record was established.
  bool align_sentence(const Sentence& sentence) {
    std::vector<Record> records = list_cell_records(sentence);
    records.append_range(list_computed_records(sentence));
    const Record* best_record = nullptr;
    RecordMatch best;
    const auto get_score = [](const RecordMatch& match) {
      return match.digits + (0.5 * match.trailing_digits) +
             (0.01 * static_cast<double>(match.mismatch_count));
    };
    for (const Record& record : records) {
      RecordMatch match = match_record(sentence, record);
      if (best_record != nullptr && get_score(match) <= get_score(best)) continue;
      best_record = &record;
      best = std::move(match);
    }
    return best_record != nullptr && store_decisions(decide_sentence(sentence, *best_record, best, index_));
  }

  // Ties each of `sentences` to the only test of its kind and degrees of freedom, if no other sentence
  // reports that.
  void align_with_only_tests(std::span<const Sentence* const> sentences) {
    std::map<std::size_t, std::vector<const Sentence*>> sentences_by_record;
    for (const Sentence* sentence : sentences) {
      if (const std::size_t row = find_only_test(*sentence); row != kNoIndex)
        sentences_by_record[row].push_back(sentence);
    }
    for (const auto& [row, candidates] : sentences_by_record) {
      if (candidates.size() > 1 || reported_records_.contains(row)) continue;
      Record record = make_line_record(records_, kRowAxis, row);
      record.is_identified = true;
      const Sentence& sentence = *candidates[0];
      const RecordMatch match = match_record(sentence, record);
      // All tests of one sample share their degrees of freedom. Several numbers that differ from the run's
      // and agree with each other are another test, unless the sentence names this one's variables.
      if (match.mismatch_count > 1 && sentence.result != nullptr && sentence.result->consistent == true &&
          !mentions_label(sentence.text, *record.outcome))
        continue;
      store_decisions(decide_sentence(sentence, record, match, index_));
    }
  }

  // Compares a sample size in a table's caption or notes with that of the table's models.
  void align_table_count(const SentenceNumber& number, const std::string& table_name) {
    if (number.quantity != Quantity::n || is_regenerated(context_.decisions[number.entry.origin])) return;
    const auto table =
        static_cast<std::size_t>(std::ranges::find(context_.paper.tables, table_name, &paper::Grid::name) -
                                 context_.paper.tables.begin());
    for (auto row = cells_by_row_.lower_bound({table, 0});
         row != cells_by_row_.end() && row->first.first == table; ++row) {
      for (const std::size_t cell : row->second) {
        const std::size_t record = find_source_record(context_.decisions[cell]);
        if (record == kNoIndex) continue;
        for (const RecordField& field : make_line_record(records_, kRowAxis, record).fields) {
          if (field.quantity != Quantity::n) continue;
          const bool is_match = compare_values(number.entry.value, field.value) == ValueComparison::agrees;
          context_.decisions[number.entry.origin] =
              make_decision(is_match ? AlignmentReason::matches_model : AlignmentReason::weak_correspondence,
                            index_, records_, *field.entry, Transformation::none);
          if (is_match) return;
        }
      }
    }
  }

 private:
  [[nodiscard]] bool is_test_record(std::size_t row) const {
    const MatrixLine& line = records_.lines[kRowAxis][row];
    return index_.get_tables()[records_.entries[line.entries[0]].origin].kind == ComputedKind::test;
  }

  [[nodiscard]] std::size_t find_source_record(const AlignmentDecision& decision) const {
    const auto& source = decision.alignment.source;
    return source ? index_.find_record(source->table, decision.source_row) : kNoIndex;
  }

  [[nodiscard]] Record make_line_record(const Matrix& matrix, std::size_t axis,
                                        std::size_t line_index) const {
    const MatrixLine& line = matrix.lines.at(axis)[line_index];
    Record record{.label = line.label,
                  .outcome = line.outcome,
                  .is_test = &matrix == &records_ && is_test_record(line_index)};
    for (const std::size_t index : line.entries) {
      const MatrixEntry& entry = matrix.entries[index];
      record.fields.push_back({get_line_quantity(matrix.lines.at(1 - axis)[entry.position.at(1 - axis)]),
                               entry.value, &matrix, &entry});
    }
    const auto line_count = static_cast<double>(record.is_test ? test_count_ : matrix.lines.at(axis).size());
    record.selection_cost =
        std::log10(line_count) + (&matrix == &records_ ? 0 : index_.get_selection_cost() + 0.3);
    return record;
  }

  [[nodiscard]] std::vector<Record> list_computed_records(const Sentence& sentence) const {
    std::set<std::size_t> rows;
    std::set<std::array<std::size_t, 3>> lines;  // table, axis and line
    for (const SentenceNumber& number : sentence.numbers) {
      if (number.entry.digits < kMinKeyDigits || number.quantity == Quantity::df ||
          number.quantity == Quantity::df2)
        continue;
      for (const std::size_t index : records_.find_agreeing_entries(number.entry, kMaxKeyMatches))
        rows.insert(records_.entries[index].position[kRowAxis]);
      MatrixEntry negated = number.entry;
      negated.value.center = -negated.value.center;
      for (const std::size_t index : records_.find_agreeing_entries(negated, kMaxKeyMatches))
        rows.insert(records_.entries[index].position[kRowAxis]);
      // One number alone would be a search for its digits.
      if (sentence.numbers.size() > 1) add_output_lines(number.entry, lines);
    }
    std::vector<Record> records;
    for (const std::size_t row : rows) {
      if (sentence.numbers.size() > 1 || sentence.numbers[0].quantity != Quantity::unknown)
        records.push_back(make_line_record(records_, kRowAxis, row));
    }
    for (const auto& [table, axis, line] : lines)
      records.push_back(make_line_record(index_.get_matrix(table), axis, line));
    return records;
  }

  void add_output_lines(const MatrixEntry& printed, std::set<std::array<std::size_t, 3>>& lines) const {
    for (const std::size_t table : index_.find_tables(printed)) {
      if (index_.is_fit(table) || lines.size() > kMaxKeyMatches) continue;
      const Matrix& matrix = index_.get_matrix(table);
      for (const std::size_t index : matrix.find_agreeing_entries(printed, kMaxRecordFields)) {
        for (const std::size_t axis : {kRowAxis, kColumnAxis}) {
          const std::size_t line = matrix.entries[index].position.at(axis);
          if (matrix.lines.at(axis)[line].entries.size() <= kMaxRecordFields)
            lines.insert({table, axis, line});
        }
      }
    }
  }

  // Returns the regenerated cells whose values are within `radius` of `center`.
  [[nodiscard]] std::span<const std::pair<double, std::size_t>> find_cells(double center,
                                                                           double radius) const {
    return {std::ranges::lower_bound(cells_by_value_, std::pair(center - radius, 0UZ)),
            std::ranges::upper_bound(cells_by_value_, std::pair(center + radius, kNoIndex))};
  }

  static std::size_t count_distinct_values(std::span<const std::pair<double, std::size_t>> cells) {
    constexpr std::size_t kMaxCount = 100;
    std::size_t count = 0;
    for (std::size_t i = 0; i < cells.size() && count < kMaxCount; ++i)
      count += i == 0 || cells[i].first - cells[i - 1].first > 1e-9 * std::abs(cells[i].first) ? 1 : 0;
    return count;
  }

  // Returns the row of `cell`, with the values of its model's term. Only those of the cell's result have a
  // quantity.
  [[nodiscard]] Record make_cell_record(std::size_t cell) const {
    const paper::InventoryEntry& entry = context_.paper.numbers[cell];
    const paper::GridPosition position = entry.cell.value_or(paper::GridPosition());
    Record record{
        .label = &context_.labels.get_label(context_.paper.tables[position.table].rows[position.row].label),
        .selection_cost = std::log10(static_cast<double>(cells_by_value_.size()))};
    for (const std::size_t other : cells_by_row_.at({position.table, position.row})) {
      const paper::InventoryEntry& other_entry = context_.paper.numbers[other];
      const bool is_same_result = entry.result && other_entry.result == entry.result;
      if (entry.result && other_entry.result && !is_same_result) continue;
      // The role of a test statistic does not say which test it is.
      const Quantity quantity = is_same_result ? get_role_quantity(other_entry.role) : Quantity::unknown;
      if (record.fields.size() < kMaxRecordFields || other == cell)
        record.fields.push_back({.quantity = quantity == Quantity::t ? Quantity::unknown : quantity,
                                 .value = context_.decisions[other].computed,
                                 .cell = &context_.decisions[other]});
    }
    if (const std::size_t row = find_source_record(context_.decisions[cell]); row != kNoIndex) {
      const Record source = make_line_record(records_, kRowAxis, row);
      record.fields.append_range(source.fields);
      record.outcome = source.outcome;
    }
    return record;
  }

  [[nodiscard]] std::vector<Record> list_cell_records(const Sentence& sentence) const {
    std::vector<Record> records;
    for (const SentenceNumber& number : sentence.numbers) {
      const Value& printed = number.entry.value;
      const auto cells = find_cells(printed.center, 1.1 * printed.radius);
      if (number.entry.digits < kMinKeyDigits || cells.size() > kMaxRecordFields) continue;
      const bool is_estimate = number.quantity <= Quantity::estimate || number.quantity == Quantity::mean ||
                               sentence.numbers.size() == 1;
      const bool is_key =
          is_estimate && number.entry.digits >= kMinCellKeyDigits && count_distinct_values(cells) == 1;
      const std::size_t neighbor_count =
          is_key ? count_distinct_values(find_cells(printed.center, kNeighborhoodRadii * printed.radius)) : 0;
      for (const auto& [value, cell] : cells) {
        if (compare_values(printed, context_.decisions[cell].computed) != ValueComparison::agrees) continue;
        Record& record = records.emplace_back(make_cell_record(cell));
        const bool is_named = mentions_label(sentence.text, *record.label);
        const bool is_precise = sentence.result != nullptr || number.entry.digits >= kMinCellKeyDigits + 1;
        record.is_identified =
            is_key && (is_named ? neighbor_count <= 10 : is_precise && neighbor_count <= 3);
        if (record.is_identified) record.selection_cost = std::min(record.selection_cost, 0.5);
      }
    }
    return records;
  }

  [[nodiscard]] std::size_t find_only_test(const Sentence& sentence) const {
    const auto statistic = std::ranges::find_if(sentence.numbers, [](const SentenceNumber& number) {
      return number.quantity >= Quantity::t && number.quantity <= Quantity::r;
    });
    const auto df = std::ranges::find(sentence.numbers, Quantity::df, &SentenceNumber::quantity);
    if (statistic == sentence.numbers.end() || df == sentence.numbers.end()) return kNoIndex;
    // The run may have computed the statistic by other means than a test, as in a correlation matrix.
    if (std::ranges::any_of(index_.find_tables(statistic->entry),
                            [&](std::size_t table) { return !index_.is_fit(table); }))
      return kNoIndex;
    std::size_t found = kNoIndex;
    double found_value = 0;
    for (const std::size_t index : records_.find_agreeing_entries(df->entry, 10 * kMaxKeyMatches)) {
      const std::size_t row = records_.entries[index].position[kRowAxis];
      const Record record = make_line_record(records_, kRowAxis, row);
      const RecordMatch match = match_record(sentence, record);
      const RecordField* field =
          match.fields[static_cast<std::size_t>(statistic - sentence.numbers.begin())].field;
      const auto has_other_df = [&](std::size_t i) {
        return (sentence.numbers[i].quantity == Quantity::df ||
                sentence.numbers[i].quantity == Quantity::df2) &&
               (match.fields[i].field == nullptr ||
                match.fields[i].match.comparison != ValueComparison::agrees);
      };
      if (field == nullptr ||
          std::ranges::any_of(std::views::iota(0UZ, sentence.numbers.size()), has_other_df))
        continue;
      if (found != kNoIndex && field->value.center != found_value) return kNoIndex;
      if (found == kNoIndex) found = row;
      found_value = field->value.center;
    }
    // A small number of degrees of freedom, as of most chi-squared tests, identifies nothing.
    const auto is_large_df = [](const SentenceNumber& number) {
      return (number.quantity == Quantity::df || number.quantity == Quantity::df2) &&
             number.entry.value.center >= 10;
    };
    return std::ranges::any_of(sentence.numbers, is_large_df) ? found : kNoIndex;
  }

  // Merges `decisions` with those of the running text. Returns whether any of them decides its number.
  bool store_decisions(std::vector<IndexedDecision> decisions) {
    bool is_decided = false;
    for (auto& [number, decision] : decisions) {
      AlignmentDecision& current = context_.decisions[number];
      const AlignmentStatus status = decision.alignment.get_status();
      is_decided = is_decided || status != AlignmentStatus::unchecked;
      if (status == AlignmentStatus::regenerated) reported_records_.insert(find_source_record(decision));
      // The text around a number is the stronger evidence. But a bound is often typed beside computed values.
      const bool is_bound = !context_.paper.numbers[number].relation.empty();
      const bool is_replaceable = current.alignment.get_status() == AlignmentStatus::unchecked
                                      ? status != AlignmentStatus::unchecked || !current.alignment.source
                                      : current.alignment.reason == AlignmentReason::matches_output &&
                                            (decision.alignment.reason == AlignmentReason::matches_model ||
                                             (is_bound && status == AlignmentStatus::contradicted));
      if (is_replaceable) current = std::move(decision);
    }
    return is_decided;
  }

  AlignmentContext& context_;
  const ComputedIndex& index_;
  const Matrix& records_;
  std::size_t test_count_ = 0;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>>
      cells_by_row_;                                            // regenerated; by table and row
  std::vector<std::pair<double, std::size_t>> cells_by_value_;  // regenerated; sorted
  std::set<std::size_t> reported_records_;
};

}  // namespace

void align_sentences(AlignmentContext& context, std::span<const std::size_t> numbers) {
  SentenceAligner aligner(context);
  const std::vector<Sentence> sentences = list_sentences(context.paper, numbers);
  std::vector<const Sentence*> unaligned;
  for (const Sentence& sentence : sentences) {
    if (!aligner.align_sentence(sentence)) unaligned.push_back(&sentence);
    for (const SentenceNumber& number : sentence.numbers) {
      if (const auto& table = context.paper.numbers[number.entry.origin].location.table)
        aligner.align_table_count(number, *table);
      // Adjacent numbers may repeat cells of different rows.
      if (sentence.result == nullptr && sentence.numbers.size() > 1 &&
          !is_regenerated(context.decisions[number.entry.origin]))
        aligner.align_sentence({{number}, nullptr, sentence.text});
    }
  }
  aligner.align_with_only_tests(unaligned);
}

}  // namespace referee::audit::alignment
