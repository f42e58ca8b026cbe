#include "audit/verdict/number_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "audit/schema/version_difference.hpp"
#include "audit/tracing/provenance.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

constexpr std::size_t kMaxListedInputs = 8;

// Returns a clause for each library whose pinned version is not the one that the run used.
std::vector<std::string> list_version_differences(provenance::Packet& packet) {
  std::vector<std::string> differences;
  if (!packet.contains(BuiltEnvironment::kFile)) return differences;
  for (const LibraryVersion& library : packet.load<BuiltEnvironment>().libraries) {
    if (has_version_difference(library))
      differences.push_back(fmt::format("{} {} in place of {}", library.name, library.used.value_or(""),
                                        get_pinned_version(library).value_or("")));
  }
  return differences;
}

// Returns the inputs in which the all-columns run changed every column.
std::set<std::string> list_changed_inputs(provenance::Packet& packet, std::span<const std::string> caches) {
  std::set<std::string> paths;
  if (!packet.contains(SourceChanges::get_path(kAllColumnsRun.name))) return paths;
  const Tree data = packet.open_tree(CanaryPlan::kAllColumnsDataDirectory);
  for (const FileRecord& file : data.get_inventory().files) paths.insert(file.path.str());
  const auto rerun = packet.load<Run>(kAllColumnsRun.get_record_path());
  for (const DataChange& change : rerun.read_changes) paths.insert(change.file);
  // It also omitted the caches that it wrote.
  for (const WrittenFile& file : rerun.written_files) {
    if (std::ranges::contains(caches, file.path.str())) paths.insert(file.path.str());
  }
  return paths;
}

// Returns the `unsearched_inputs` that are not known to be tables of observations. An input was changed only
// if it has no column of results, and stored results are small.
std::vector<std::string> list_opaque_inputs(provenance::Packet& packet,
                                            std::vector<std::string> unsearched_inputs,
                                            const std::set<std::string>& changed_inputs) {
  constexpr std::uint64_t kMinObservationBytes = std::uint64_t{16} << 10;
  if (unsearched_inputs.empty()) return {};
  const Tree source = packet.open_tree("source");
  std::erase_if(unsearched_inputs, [&](const std::string& path) {
    const FileRecord* file = source.get_inventory().find(path);
    return file != nullptr && file->bytes >= kMinObservationBytes && changed_inputs.contains(path);
  });
  unsearched_inputs.resize(std::min(unsearched_inputs.size(), kMaxListedInputs));
  return unsearched_inputs;
}

AlignedRunFacts collect_run_facts(provenance::Packet& packet, const Run& run) {
  AlignedRunFacts facts{.is_complete = run.is_complete(),
                        .has_substitute_file = std::ranges::any_of(run.repairs.aliases, is_substitute_file),
                        .has_unseeded_draws = run.has_unseeded_draws == true,
                        .version_differences = list_version_differences(packet)};
  if (!packet.contains(CanaryPlan::kFile)) return facts;
  const auto plan = packet.load<CanaryPlan>();
  facts.sets_seed = plan.sets_seed == true;
  facts.has_no_inputs = plan.inputs.empty() && run.is_read_list_complete;

  facts.are_inputs_known = run.is_read_list_complete;
  facts.caches = plan.caches;
  return facts;
}

// Returns an empty list if the packet has no such rerun.
std::vector<SourceChange> load_source_changes(provenance::Packet& packet, RunFiles rerun) {
  const std::string path = SourceChanges::get_path(rerun.name);
  return packet.contains(path) ? packet.load<SourceChanges>(path).changes : std::vector<SourceChange>();
}

bool is_adjusted_p_value(const paper::InventoryEntry& entry, std::span<const paper::Statistic> results) {
  // A consistent result can have an explanation, such as a corrected or one-sided p-value.
  const std::size_t index = entry.result.value_or(SIZE_MAX);
  return entry.role == "p" && index < results.size() && results[index].consistent != false &&
         results[index].explanation;
}

// `deposited` is sorted by `number_index`.
DepositAgreement compare_with_deposit(const AlignedNumber& number, std::span<const AlignedNumber> deposited) {
  const auto found =
      std::ranges::lower_bound(deposited, number.number_index, {}, &AlignedNumber::number_index);
  if (found == deposited.end() || found->number_index != number.number_index) return DepositAgreement::none;
  if (found->is_match()) return DepositAgreement::paper;
  const auto& source = found->source;
  const bool has_run_value = source && number.source &&
                             std::abs(source->value - number.source->value) <= 1e-9 * std::abs(source->value);
  return has_run_value ? DepositAgreement::run : DepositAgreement::none;
}

}  // namespace

AlignmentEvidenceMap collect_alignment_evidence(provenance::Packet& packet, const Run& run,
                                                const paper::PaperReading& reading) {
  AlignmentEvidenceMap alignments;
  if (!packet.contains(AlignedNumbers::kFile) || !reading.numbers) return alignments;
  const auto facts = std::make_shared<const AlignedRunFacts>(collect_run_facts(packet, run));
  const auto aligned = packet.load<AlignedNumbers>();
  const std::vector<AlignedNumber>& numbers = aligned.numbers;
  const std::set<std::string> changed_inputs = list_changed_inputs(packet, facts->caches);
  const auto opaque_inputs = list_opaque_inputs(packet, aligned.unsearched_inputs, changed_inputs);
  const auto select_unchanged = [&](std::vector<std::string> paths) {
    std::erase_if(paths, [&](const std::string& path) { return changed_inputs.contains(path); });
    paths.resize(std::min(paths.size(), kMaxListedInputs));
    return paths;
  };
  const auto unchanged_opaque_inputs = select_unchanged(aligned.unsearched_inputs);
  const auto concatenate = [](std::vector<std::string> first, std::span<const std::string> second) {
    first.append_range(second);
    return first;
  };
  const auto reseeded = load_source_changes(packet, kReseededRun);
  const auto fresh = load_source_changes(packet, kFreshRun);
  const auto canary = load_source_changes(packet, kCanaryRun);
  const auto all_columns = load_source_changes(packet, kAllColumnsRun);
  std::map<std::size_t, std::size_t> difference_counts;  // by computed table
  for (const AlignedNumber& number : numbers)
    difference_counts[number.table_index] += number.is_difference() ? 1 : 0;

  for (const auto& [number, index] : std::views::zip(numbers, std::views::iota(0UZ))) {
    if (number.number_index >= reading.numbers->size()) continue;
    const paper::InventoryEntry& entry = (*reading.numbers)[number.number_index];
    const auto get_change = [&](std::span<const SourceChange> changes) {
      return index < changes.size() ? std::optional(changes[index]) : std::nullopt;
    };
    const auto printed = parse_inventory_entry(entry);
    const bool is_last_digit_gap =
        printed && number.source &&
        std::abs(printed->value - number.source->value) <= 1.5L * std::pow(10.0L, printed->last_digit);
    alignments[number.number_index] = {
        .aligned = number,
        .run = facts,
        .with_other_seeds = get_change(reseeded),
        .without_caches = get_change(fresh),
        .with_changed_data = std::max(get_change(canary), get_change(all_columns)),
        .possible_stores = concatenate(number.containing_inputs, opaque_inputs),
        .unchanged_stores = concatenate(select_unchanged(number.containing_inputs), unchanged_opaque_inputs),
        .is_integer = printed && (printed->relation != paper::PrintedNumber::Relation::equal ||
                                  printed->value == std::trunc(printed->value)),
        .is_ocr = entry.is_ocr,
        .deposit_agreement = compare_with_deposit(number, aligned.deposited),
        .is_adjusted_p_value = is_adjusted_p_value(entry, reading.results),
        .is_isolated_gap = !is_last_digit_gap && difference_counts[number.table_index] == 1};
  }
  return alignments;
}

void add_alignment_evidence(const AlignmentEvidenceMap& alignments, std::span<Evidence> claims) {
  for (Evidence& evidence : claims) {
    for (const LinkedNumber& link : evidence.numbers) {
      const auto found = alignments.find(link.number_index);
      if (link.is_reported && link.field && found != alignments.end())
        evidence.aligned_numbers.emplace(link.field.value_or(paper::Field::estimate), found->second.aligned);
    }
  }
}

}  // namespace referee::audit
