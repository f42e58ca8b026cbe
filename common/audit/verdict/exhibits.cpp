#include "audit/verdict/exhibits.hpp"

#include <algorithm>
#include <set>

#include "audit/verdict/explain_numbers.hpp"
#include "audit/verdict/summary.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

// Returns the scripts that the sources of `numbers` lead to, the one with the most numbers first.
std::vector<std::string> find_table_scripts(std::span<const JudgedNumber* const> numbers,
                                            const PackageInspection& inspection) {
  std::map<std::string, std::size_t> number_counts;
  for (const JudgedNumber* number : numbers) {
    // The source of such a number is only the nearest candidate.
    if (!number->source || number->reason == ReasonCode::weak_correspondence ||
        number->reason == ReasonCode::other_source)
      continue;
    const NumberSource& source = *number->source;
    const auto& index = source.file ? inspection.scripts_by_output : inspection.scripts_by_call;
    const auto entry = index.find(source.file.value_or(source.fit.value_or("")));
    if (entry == index.end()) continue;
    for (const std::string& script : entry->second) ++number_counts[script];
  }
  std::vector<std::string> scripts = get_keys(number_counts);
  std::ranges::stable_sort(scripts, std::greater(),
                           [&](const std::string& script) { return number_counts.at(script); });
  return scripts;
}

// Returns a sentence with the most frequent reason of the unchecked `numbers`, or "" if none has a clause.
std::string describe_main_unchecked_reason(std::span<const JudgedNumber* const> numbers,
                                           std::uint64_t unchecked_count) {
  std::map<ReasonCode, std::size_t> counts;
  for (const JudgedNumber* number : numbers) {
    if (number->status == NumberStatus::unchecked) ++counts[number->reason];
  }
  if (counts.empty()) return "";
  const auto [reason, count] =
      *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  const std::string clause = describe_number_reason({.reason = reason});
  if (clause == get_enum_name(reason)) return "";
  return fmt::format(" {}: {}.", count == unchecked_count ? "Reason" : "Main reason", clause);
}

void assess_table(std::span<const JudgedNumber* const> numbers, const Ledger& ledger, Exhibit& exhibit) {
  Coverage& coverage = exhibit.coverage.emplace();
  for (const JudgedNumber* number : numbers) coverage.add_number(number->status);
  if (numbers.empty()) {
    exhibit.note = "It has no result numbers.";
    return;
  }
  exhibit.page = numbers.front()->location.source.page;
  exhibit.note =
      describe_number_coverage(coverage) + "." + describe_main_unchecked_reason(numbers, coverage.unchecked);
  // An unchecked number with a source has a counterpart, which may be correct.
  const auto is_inconclusive = [](const JudgedNumber* number) {
    return number->status == NumberStatus::unchecked && number->reason != ReasonCode::probably_stale &&
           (number->source || number->reason == ReasonCode::not_declared);
  };
  const std::uint64_t confirmed_count = coverage.recomputed + coverage.regenerated;
  if (confirmed_count > 0) {
    exhibit.status = confirmed_count == coverage.total ? ExhibitStatus::full : ExhibitStatus::partial;
  } else if (coverage.unchecked == 0 ||
             (ledger.run && ledger.run->is_complete() && std::ranges::none_of(numbers, is_inconclusive))) {
    exhibit.status = ExhibitStatus::none;
  }
}

}  // namespace

std::vector<Exhibit> list_exhibits(const Ledger& ledger, const PackageInspection& inspection) {
  std::map<std::string_view, std::vector<const JudgedNumber*>> numbers_by_table;
  for (const JudgedNumber& number : ledger.numbers) {
    if (number.is_result() && number.location.table)
      numbers_by_table[*number.location.table].push_back(&number);
  }
  std::vector<Exhibit> exhibits;
  std::set<std::string_view> names;
  for (const TableCoverage& table : ledger.tables) {
    if (!names.insert(table.name).second) continue;
    const auto& numbers = numbers_by_table[table.name];
    Exhibit& exhibit = exhibits.emplace_back(Exhibit{
        .name = table.name, .caption = table.caption, .scripts = find_table_scripts(numbers, inspection)});
    assess_table(numbers, ledger, exhibit);
  }
  exhibits.append_range(inspection.figures);
  return exhibits;
}

}  // namespace referee::audit
