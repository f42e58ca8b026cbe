#include "audit/verdict/account.hpp"

#include <algorithm>
#include <ranges>

#include "audit/schema/claim_ids.hpp"
#include "audit/verdict/decide_number.hpp"
#include "audit/verdict/judge.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

std::optional<NumberSource> describe_fit_source(const Evidence& evidence, const LinkedNumber& link) {
  const auto value = link.field ? evidence.recomputed.values[*link.field] : std::nullopt;
  if (!value) return std::nullopt;
  const Model& model = evidence.claim.model;
  return NumberSource{.fit = evidence.inference ? evidence.inference->call
                                                : fmt::format("{} {}", model.method, model.formula),
                      .term = evidence.claim.term,
                      .value = *value};
}

// Returns a key that the numbers of one table's body, of its caption and notes, or of one sentence share.
std::string get_group_key(const paper::Paper& paper, const JudgedNumber& number) {
  const paper::NumberLocation& location = number.location;
  if (location.table) return fmt::format("{}\n{}", *location.table, location.column ? "body" : "notes");
  const paper::SourceLocation& source = location.source;
  // These cells are in no grid, so the table that they belong to is unknown.
  if (number.kind == paper::NumberKind::cell)
    return fmt::format("{}\n{}", source.file, source.page.value_or(0));
  const bool is_in_text = source.start < source.end && source.end <= paper.text.size();
  return std::to_string(is_in_text ? paper.expand_to_sentence({source.start, source.end}).start
                                   : source.start);
}

std::string describe_group_location(const paper::NumberLocation& location) {
  if (!location.table) return location.source.describe();
  return location.column ? *location.table : *location.table + ", caption or note";
}

// Returns the words of the id of a group that starts with `number`.
std::string make_group_id_words(const JudgedNumber& number, NumberStatus status) {
  const paper::NumberLocation& location = number.location;
  const paper::SourceLocation& source = location.source;
  if (status == NumberStatus::contradicted && location.table && location.column)
    return fmt::format("{} {} {}", *location.table, *location.column, location.row.value_or(""));
  const std::string position = location.table ? *location.table + (location.column ? "" : " note")
                                              : fmt::format("{} {}", source.page ? "page" : "line",
                                                            source.page.value_or(source.line.value_or(0)));
  return fmt::format("{} {}", position, get_enum_name(status));
}

std::optional<std::string> describe_detail(const AlignmentEvidence& evidence, ReasonCode reason) {
  switch (reason) {
    case ReasonCode::typed_in_script: return evidence.aligned.literal_script;
    case ReasonCode::possibly_stored: return format_truncated_list(evidence.unchanged_stores, 3);
    case ReasonCode::probably_stale:
      if (evidence.deposit_agreement != DepositAgreement::paper) return std::nullopt;
      return "an output that came with the package has it, so the code or a library's version has changed";
    case ReasonCode::stale_cache: return format_truncated_list(evidence.run->caches, 3);
    case ReasonCode::other_library_versions:
      return format_truncated_list(evidence.run->version_differences, 3);
    default: return evidence.aligned.detail.empty() ? std::nullopt : std::optional(evidence.aligned.detail);
  }
}

// Its methods are called in the order in which they are declared.
class NumberAccount {
 public:
  NumberAccount(std::span<const paper::InventoryEntry> entries, bool is_inferred, Ledger& ledger)
      : entries_(entries), is_inferred_(is_inferred), states_(entries.size()), ledger_(ledger) {
    for (const paper::InventoryEntry& entry : entries) {
      ledger.numbers.push_back({.text = entry.text,
                                .kind = entry.kind,
                                .location = entry.location,
                                .reason = get_unlinked_reason(entry, is_inferred)});
    }
  }

  void apply_refit(const Evidence& evidence) {
    const Decision decision = decide_verdict(evidence);
    for (const LinkedNumber& link : evidence.numbers) {
      const paper::InventoryEntry& entry = entries_[link.number_index];
      const auto [status, reason] = decide_number_status(evidence, decision, link, entry);
      JudgedNumber& number = ledger_.numbers[link.number_index];
      State& state = states_[link.number_index];
      if (state.is_linked && number.status <= status) continue;
      state = {.is_linked = true,
               .matches_refit = evidence.compare_number(link, entry) == paper::Agreement::match};
      number.status = status;
      number.reason = reason;
      number.source = describe_fit_source(evidence, link);
      // An unchecked number is part of a claim only if that claim's verdict already shows it.
      const bool is_part_of_claim = status != NumberStatus::unchecked || !is_passing(decision.verdict);
      number.claim_id = is_part_of_claim ? std::optional(evidence.recomputed.id) : std::nullopt;
    }
  }

  void apply_alignment(const AlignmentEvidence& evidence) {
    JudgedNumber& number = ledger_.numbers.at(evidence.aligned.number_index);
    State& state = states_.at(evidence.aligned.number_index);
    const NumberDecision decision = decide_number_status(evidence);
    // Only the alignment records the script and line of a refitted call.
    if (const auto& aligned = evidence.aligned.source;
        aligned && number.source && number.source->fit == aligned->fit) {
      number.source->file = aligned->file;
      number.source->line = aligned->line;
    }
    if ((state.is_linked && !is_inferred_) ||
        !is_superseded({number.status, number.reason}, state.matches_refit, decision))
      return;
    state.is_aligned = true;
    state.has_moved = evidence.with_changed_data == SourceChange::moved;
    number.status = decision.status;
    number.reason = decision.reason;
    number.source = evidence.aligned.source;
    number.detail = describe_detail(evidence, decision.reason);
    number.claim_id.reset();
  }

  // Adds the claim to the ledger, or else releases its numbers to the groups.
  void add_claim(const Evidence& evidence) {
    if (!is_replaced_by_groups(evidence)) {
      ledger_.claims.push_back(judge_claim(evidence));
      ids_.reserve_id(evidence.recomputed.id);
      return;
    }
    for (const LinkedNumber& link : evidence.numbers) {
      auto& claim_id = ledger_.numbers[link.number_index].claim_id;
      if (claim_id == evidence.recomputed.id) claim_id.reset();
    }
  }

  // Adds a claim for each group of results that are in no claim yet.
  void add_group_claims(const paper::Paper& paper) {
    std::vector<std::vector<std::size_t>> groups;
    std::map<std::pair<std::string, NumberStatus>, std::size_t> group_indexes;
    for (const auto& [number, index] : std::views::zip(ledger_.numbers, std::views::iota(0UZ))) {
      if (!number.is_result() || number.claim_id) continue;
      std::pair key(get_group_key(paper, number), number.status);
      if (!number.location.table && number.status != NumberStatus::unchecked) {
        key.second = NumberStatus::regenerated;  // the decided numbers of a sentence pass or fail together
      } else if (const auto& cell = entries_[index].cell;
                 cell && number.status == NumberStatus::contradicted) {
        key.first = fmt::format("{} {} {}", cell->table, cell->row, cell->column);
      }
      const std::size_t group_index = group_indexes.emplace(std::move(key), groups.size()).first->second;
      if (group_index == groups.size()) groups.emplace_back();
      groups[group_index].push_back(index);
    }
    for (const auto& indexes : groups) add_group_claim(indexes);
  }

  void add_unread_claim(const paper::PaperSummary& summary) {
    if (summary.gaps.empty()) return;
    ledger_.claims.push_back(judge_claim(NumberGroup{
        .id = ids_.generate_id("unread"), .location = summary.name, .unread_parts = summary.gaps}));
  }

 private:
  struct State {
    bool is_linked = false;      // to a claim
    bool matches_refit = false;  // of that claim, whatever its verdict
    bool is_aligned = false;     // its status comes from the alignment
    bool has_moved = false;
  };

  [[nodiscard]] bool is_replaced_by_groups(const Evidence& evidence) const {
    // The groups must account for every number that the claim reports, apart from its stars.
    const auto is_number = [](const Comparison& comparison) {
      return comparison.field != paper::Field::stars;
    };
    const auto linked_count = std::ranges::count(evidence.numbers, true, &LinkedNumber::is_reported);
    if (!is_inferred_ || linked_count == 0) return false;
    const Decision decision = decide_verdict(evidence);
    const bool is_cell = evidence.anchor && evidence.anchor->table;
    // A table cell that no model gives has no evidence of its own to show.
    if (is_cell && decision.reason == ReasonCode::no_matching_model) return true;
    if (!is_cell && is_passing(decision.verdict))
      return std::ranges::any_of(evidence.numbers, [&](const LinkedNumber& link) {
        return ledger_.numbers[link.number_index].status == NumberStatus::contradicted;
      });
    return linked_count >= std::ranges::count_if(evidence.comparison.fields, is_number) &&
           std::ranges::all_of(evidence.numbers, [&](const LinkedNumber& link) {
             return !link.is_reported || states_[link.number_index].is_aligned;
           });
  }

  void add_group_claim(std::span<const std::size_t> indexes) {
    const JudgedNumber& first = ledger_.numbers[indexes[0]];
    NumberGroup group;
    NumberStatus worst = NumberStatus::regenerated;
    for (const std::size_t index : indexes) {
      group.numbers.push_back(&ledger_.numbers[index]);
      group.has_moved = group.has_moved || states_[index].has_moved;
      worst = std::min(worst, ledger_.numbers[index].status);
    }
    group.id = ids_.generate_id(make_group_id_words(first, worst));
    group.location = worst == NumberStatus::contradicted ? describe_number_location(first.location)
                                                         : describe_group_location(first.location);
    for (const std::size_t index : indexes) ledger_.numbers[index].claim_id = group.id;
    ledger_.claims.push_back(judge_claim(group));
  }

  std::span<const paper::InventoryEntry> entries_;
  bool is_inferred_;
  std::vector<State> states_;
  ClaimIdGenerator ids_;
  Ledger& ledger_;
};

std::vector<TableCoverage> count_table_coverage(const paper::PaperReading& reading,
                                                std::span<const JudgedNumber> numbers) {
  std::vector<TableCoverage> tables;
  if (!reading.tables || !reading.numbers) return tables;
  std::map<std::string, std::size_t> indexes_by_name;
  for (const paper::Grid& grid : *reading.tables) {
    indexes_by_name.emplace(grid.name, tables.size());
    tables.push_back({{}, grid.name, grid.caption});
  }
  for (const auto& [entry, number] : std::views::zip(*reading.numbers, numbers)) {
    const auto named = indexes_by_name.find(entry.location.table.value_or(""));
    const std::size_t index = entry.cell                       ? entry.cell->table
                              : named != indexes_by_name.end() ? named->second
                                                               : SIZE_MAX;
    if (index < tables.size()) tables[index].add_number(number.status);
  }
  return tables;
}

}  // namespace

void account_for_numbers(const paper::Paper& paper, const paper::PaperReading& reading,
                         std::span<const Evidence> claims, const AlignmentEvidenceMap& alignments,
                         bool is_inferred, Ledger& ledger) {
  NumberAccount account(reading.numbers ? *reading.numbers : std::span<const paper::InventoryEntry>(),
                        is_inferred, ledger);
  for (const Evidence& evidence : claims) account.apply_refit(evidence);
  for (const auto& [index, evidence] : alignments) account.apply_alignment(evidence);
  for (const Evidence& evidence : claims) account.add_claim(evidence);
  if (!reading.numbers) return;
  if (is_inferred) {
    account.add_group_claims(paper);
    account.add_unread_claim(reading.paper);
  }
  Coverage& coverage = ledger.coverage.emplace();
  for (const JudgedNumber& number : ledger.numbers) coverage.add_number(number.status);
  ledger.tables = {count_table_coverage(reading, ledger.numbers)};
}

void add_deposited_comparisons(std::span<const AlignedNumber> deposited, Ledger& ledger) {
  for (const AlignedNumber& aligned : deposited) {
    if (aligned.number_index >= ledger.numbers.size() || !aligned.source) continue;
    ledger.numbers[aligned.number_index].deposited = {aligned.is_match(), *aligned.source};
    DepositedCounts& counts = ledger.deposited ? *ledger.deposited : ledger.deposited.emplace();
    ++(aligned.is_match() ? counts.agreeing : counts.differing);
  }
}

}  // namespace referee::audit
