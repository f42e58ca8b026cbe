#include <algorithm>
#include <ranges>

#include "audit/alignment/alignment.hpp"
#include "audit/canary/run_inputs.hpp"
#include "audit/canary/value_changes.hpp"
#include "audit/schema/aligned_numbers.hpp"
#include "audit/tracing/number_links.hpp"
#include "computed_tables.hpp"
#include "core/base/text.hpp"
#include "input_search.hpp"
#include "literal_index.hpp"
#include "paper/document/paper.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "align-numbers",
    .summary =
        "Find the value that corresponds to each number of the paper, among the models and tables of the run "
        "and in the outputs that came with the package.",
    .example = "referee align-numbers --packet .referee/ID",
    .options = {provenance::kPacketOption,
                {"--step", "NAME", "Only record which of those values changed in this further run"}},
};

ReasonCode to_reason_code(AlignmentReason reason) {
  if (reason == AlignmentReason::typed_in_source) return ReasonCode::typed_in_script;
  return parse_enum<ReasonCode>(get_enum_name(reason)).value_or(ReasonCode::no_counterpart);
}

bool is_fit(const ComputedTable& table) {
  return table.kind == ComputedKind::model || table.kind == ComputedKind::test;
}

std::vector<AlignedNumber> list_aligned_numbers(const PaperNumbers& paper,
                                                std::span<const ComputedTable> tables) {
  std::vector<AlignedNumber> numbers;
  if (tables.empty()) return numbers;
  const Alignment alignment = align_numbers(paper, tables);
  for (const auto& [aligned, index] : std::views::zip(alignment.numbers, std::views::iota(0UZ))) {
    const ReasonCode reason = to_reason_code(aligned.reason);
    if (reason == ReasonCode::no_counterpart) continue;
    AlignedNumber& number =
        numbers.emplace_back(AlignedNumber{.number_index = index,
                                           .reason = reason,
                                           .detail = aligned.detail,
                                           .has_wrong_stars = aligned.has_correct_stars == false});
    const auto& source = aligned.source;
    if (!source || source->table >= tables.size()) continue;
    const ComputedTable& table = tables[source->table];
    number.table_index = source->table;
    number.is_from_model = is_fit(table);
    number.source = {.fit = is_fit(table) ? std::optional(table.name) : std::nullopt,
                     .term = source->row,
                     .column = source->column,
                     .file = source->file,
                     .line = source->line,
                     .value = source->value,
                     .transformation = source->transformation};
  }
  return numbers;
}

void find_literals(const Tree& source, const Run& run, std::span<const paper::InventoryEntry> entries,
                   std::span<AlignedNumber> numbers) {
  std::optional<LiteralIndex> literals;
  for (AlignedNumber& number : numbers) {
    if (!number.is_match() || number.is_from_model) continue;
    if (!literals) literals.emplace(source, run);
    if (const auto printed = parse_inventory_entry(entries[number.number_index]))
      number.literal_script = literals->find_script(*printed);
  }
}

void align_first_run(provenance::Stage& stage) {
  if (!stage.contains(paper::Paper::kTextFile)) return;
  const auto reading = stage.load<paper::PaperReading>();
  if (!reading.numbers || !reading.tables || reading.numbers->empty()) return;
  const std::string text = stage.read_file(paper::Paper::kTextFile);
  const PaperNumbers paper{text, *reading.tables, reading.results, *reading.numbers};
  const Tree source = stage.open_tree("source");
  const auto run = stage.load<Run>();
  std::vector<ComputedTable> tables = read_run_tables(stage, kFirstRun);
  tables.append_range(read_document_tables(stage, kFirstRun));
  AlignedNumbers aligned{
      .numbers = list_aligned_numbers(paper, tables),
      .deposited = list_aligned_numbers(paper, read_deposited_tables(source, reading.paper, run))};
  std::erase_if(aligned.deposited,
                [](const AlignedNumber& number) { return !number.is_match() && !number.is_difference(); });
  find_literals(source, run, *reading.numbers, aligned.numbers);
  search_inputs(source, list_run_inputs(run, source.get_inventory(), languages::RunPolicy::load_default()),
                *reading.numbers, aligned);
  stage.log_event(fmt::format("Found {} of the paper's {} in the run",
                              std::ranges::count_if(aligned.numbers, &AlignedNumber::is_match),
                              format_count(reading.numbers->size(), "number")));
  stage.save(aligned);
}

// Whether `tables` has a table from the same statement or file with exactly the values of `table`.
bool contains_identical_table(std::span<const ComputedTable> tables, const ComputedTable& table) {
  return std::ranges::any_of(tables, [&](const ComputedTable& candidate) {
    return candidate.kind == table.kind && candidate.file == table.file && candidate.name == table.name &&
           std::ranges::equal(candidate.rows, table.rows, {}, &ComputedRow::values, &ComputedRow::values);
  });
}

SourceChange to_source_change(ValueChange change) {
  switch (change) {
    case ValueChange::moved: return SourceChange::moved;
    case ValueChange::unchanged: return SourceChange::unchanged;
    case ValueChange::unchanged_in_moved_table: return SourceChange::unchanged_in_moved_table;
    default: return SourceChange::unknown;
  }
}

void compare_rerun(provenance::Stage& stage, RunFiles rerun) {
  if (!stage.contains(AlignedNumbers::kFile)) return;
  const std::vector<AlignedNumber> numbers = stage.load<AlignedNumbers>().numbers;
  if (numbers.empty()) return;
  std::vector<ComputedTable> before = read_run_tables(stage, kFirstRun);
  std::vector<ComputedTable> after = read_run_tables(stage, rerun);
  if (std::ranges::max(numbers, {}, &AlignedNumber::table_index).table_index >= before.size()) {
    before.append_range(read_document_tables(stage, kFirstRun));
    after.append_range(read_document_tables(stage, rerun));
  }

  ValueChanges value_changes(before, after);
  std::map<std::size_t, bool> is_table_identical;
  SourceChanges result;
  for (const AlignedNumber& number : numbers) {
    SourceChange& change = result.changes.emplace_back(SourceChange::unknown);
    if (!number.source || number.table_index >= before.size()) continue;
    const NumberSource& source = *number.source;
    const auto [is_identical, is_new] = is_table_identical.try_emplace(number.table_index);
    // This also covers a value that is derived from a model's, and so is in no cell.
    if (is_new) is_identical->second = contains_identical_table(after, before[number.table_index]);
    change = is_identical->second
                 ? SourceChange::unchanged
                 : to_source_change(value_changes.get_change(
                       number.table_index, source.term.value_or(""), source.column.value_or(""), source.line,
                       source.transformation ? std::nullopt : std::optional(source.value)));
  }
  stage.save(result, SourceChanges::get_path(rerun.name));
}

ExitCode run(const Args& args) {
  const std::string step =
      args.get_choice("--step", {"repeat", "reseeded", "fresh", "canary", "all-columns"}, "");
  provenance::Stage stage(args, step.empty() ? std::nullopt : std::optional(SafeName(step)));
  if (step.empty()) {
    align_first_run(stage);
  } else if (step != kRepeatRun.name) {
    compare_rerun(stage, RunFiles{step});
  }
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
