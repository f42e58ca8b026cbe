#include "audit/verdict/collect_evidence.hpp"

#include <algorithm>

#include "audit/canary/model_changes.hpp"
#include "audit/peerproof/artifact.hpp"
#include "audit/tracing/provenance.hpp"
#include "audit/verdict/compare.hpp"
#include "audit/verdict/decide.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

bool uses_make(const Run& run) {
  return run.plan && std::ranges::any_of(run.plan->list_steps(), [](const auto& step) {
           return std::ranges::contains(step, "make");
         });
}

RunEvidence collect_run_evidence(const TracedClaim& traced, RunOutput& output) {
  const Run& run = output.run;
  RunEvidence evidence{.was_started = run.was_started(),
                       .is_finished = run.is_finished(),
                       .is_complete = run.is_complete(),
                       .uses_make = uses_make(run),
                       .output_match = output.find_number(traced.queries)};
  if (!run.is_complete()) evidence.upstream_failure = find_upstream_failure(traced.claim.model, output);
  const auto& aliases = run.repairs.aliases;
  if (const auto alias = std::ranges::find_if(aliases, is_substitute_file); alias != aliases.end())
    evidence.substitute_file = *alias;
  if (traced.claim.model.prints_artifact)
    evidence.artifact_fault = peerproof::find_artifact_fault(output.stdout_text, traced.recomputed);
  return evidence;
}

// Returns the first of `numbers` that is in `output`. Counts and bounds are skipped: they match by chance.
std::optional<PrintedByRun> find_printed_by_run(std::span<const paper::ReportedValue> numbers,
                                                const Claim& claim, RunOutput& output) {
  for (const auto& number : numbers) {
    if (paper::is_count(number.field) || number.printed.relation != paper::PrintedNumber::Relation::equal)
      continue;
    if (const auto match = output.find_number(std::array{make_printed_number_query(number, claim)}))
      return PrintedByRun{number, *match};
  }
  return std::nullopt;
}

CaptureEvidence collect_capture_evidence(const Evidence& evidence, const Inference& inference,
                                         RunOutput& output) {
  const Claim& claim = evidence.claim;
  auto mismatched = paper::parse_reported_values(claim.reported);
  std::erase_if(mismatched, [&](const paper::ReportedValue& number) {
    return !std::ranges::contains(evidence.comparison.mismatched, number.field);
  });
  const auto& models = output.captures.models;
  const std::size_t index = inference.model_index.value_or(SIZE_MAX);
  const bool is_ratio = claim.conventions.transform == Conventions::Transform::exp;
  return {.comparison = inference.compare_with_capture(claim.reported, is_ratio),
          .is_refit = is_refit_of_capture(evidence),
          .matches_paper = is_matched_by_capture(evidence, mismatched),
          .is_printing_failed = index < models.size() && models[index].is_used_by_failure == true,
          .printed_by_run = find_printed_by_run(mismatched, claim, output)};
}

// If only the run's output supports the paper's estimate, the reruns must test that number in place of the
// recomputed one.
void trace_printed_estimate(Evidence& evidence) {
  const auto& printed = evidence.capture.printed_by_run;
  if (!printed || printed->number.field != paper::Field::estimate ||
      decide_verdict(evidence).reason != ReasonCode::printed_by_run)
    return;
  evidence.queries = {make_printed_number_query(printed->number, evidence.claim)};
  if (evidence.run) evidence.run->output_match = printed->match;
}

// `plan` is null if the canary was skipped.
std::optional<ProvenanceEvidence> collect_provenance(const TracedClaim& traced, const RunOutput& first,
                                                     const Inventory& source, const CanaryPlan* plan) {
  if (has_model_evidence(traced, first.captures)) return std::nullopt;
  const Model& model = traced.claim.model;
  const std::string path = to_lower(model.data.str());
  ProvenanceEvidence evidence{.has_read_data = has_read_data(first.run, model, source),
                              .is_data_workspace = path.ends_with(".rda") || path.ends_with(".rdata")};
  if (plan == nullptr) return evidence;
  const auto facts = plan->claims.find(traced.recomputed.id);
  if (facts == plan->claims.end()) return std::nullopt;
  evidence.literal_script = facts->second.literal_script;
  evidence.other_inputs = list_other_inputs(*plan, std::array{model.data.str()});
  return evidence;
}

std::optional<paper::Anchor> find_anchor(const TracedClaim& traced, const paper::PaperReading& reading) {
  if (!traced.inference) {
    const std::size_t index = traced.recomputed.claim_index;
    if (index < reading.anchors.size()) return reading.anchors[index];
    return paper::Anchor{.explanation = "No paper was at hand, so its numbers are a transcription."};
  }
  const std::size_t index = traced.inference->result_index.value_or(SIZE_MAX);
  if (index >= reading.results.size()) return std::nullopt;
  const paper::Statistic& result = reading.results[index];
  return paper::Anchor{
      .status = paper::Anchor::Status::anchored, .location = result.location, .table = result.table};
}

}  // namespace

std::vector<Evidence> collect_evidence(provenance::Packet& packet, RunOutput* first) {
  std::vector<Evidence> claims;
  for (TracedClaim& traced : load_traced_claims(packet)) {
    Evidence& evidence = claims.emplace_back(std::move(traced));
    evidence.comparison = compare_printed_numbers(evidence.claim, evidence.recomputed);
    if (first == nullptr) continue;
    evidence.run = collect_run_evidence(evidence, *first);
    if (!evidence.inference) continue;
    evidence.capture = collect_capture_evidence(evidence, *evidence.inference, *first);
    trace_printed_estimate(evidence);
  }
  return claims;
}

FirstRunResult get_first_run_result(const Evidence& evidence) {
  return {.verdict = decide_verdict(evidence).verdict,
          .mismatched = evidence.comparison.mismatched,
          .is_output_only = evidence.get_basis() == Basis::output};
}

void add_rerun_evidence(provenance::Packet& packet, RunOutput& first, std::span<Evidence> claims) {
  const Tree source = packet.open_tree("source");
  if (!packet.contains(CanaryPlan::kFile)) {
    for (Evidence& evidence : claims)
      evidence.provenance = collect_provenance(evidence, first, source.get_inventory(), nullptr);
    return;
  }
  Reruns reruns(packet, first, source.get_inventory());
  reruns.load_all_columns_run(packet);
  ModelChanges model_changes(packet, first.captures);
  model_changes.load_later_runs(packet);
  for (Evidence& evidence : claims) {
    evidence.simulated_outcome = model_changes.find_simulated_outcome(evidence);
    evidence.stale_caches = model_changes.list_stale_caches(evidence);
    evidence.canary = reruns.test_claim(evidence, get_first_run_result(evidence));
    evidence.provenance = collect_provenance(evidence, first, source.get_inventory(), &reruns.get_plan());
    const Recomputation* prediction = reruns.find_prediction(evidence.recomputed.id);
    if (evidence.claim.model.prints_artifact && evidence.canary && evidence.canary->predicted &&
        prediction != nullptr)
      evidence.canary_artifact_fault =
          peerproof::find_artifact_fault(reruns.get_canary_stdout(), *prediction);
  }
}

void add_paper_evidence(const paper::PaperReading& reading, std::span<Evidence> claims) {
  const NumberLinker linker(reading);
  std::span<const paper::InventoryEntry> entries;
  if (reading.numbers) entries = *reading.numbers;
  for (Evidence& evidence : claims) {
    evidence.anchor = find_anchor(evidence, reading);
    if (!reading.numbers) continue;
    evidence.numbers = linker.link_numbers(evidence, evidence.anchor);
    for (const LinkedNumber& link : evidence.numbers)
      evidence.is_ocr = evidence.is_ocr || entries[link.number_index].is_ocr;
    const std::size_t index = evidence.inference.and_then(&Inference::result_index).value_or(SIZE_MAX);
    evidence.is_ocr =
        evidence.is_ocr || (index < reading.results.size() && reading.results[index].is_ocr == true);
  }
}

}  // namespace referee::audit
