#include "audit/verdict/decide.hpp"

#include <algorithm>

namespace referee::audit {
namespace {

using enum ReasonCode;
using Outcome = CanaryResult::Outcome;

Verdict get_verdict(ReasonCode reason) {
  switch (reason) {
    case match: return Verdict::reproduced;
    case regenerated_by_run: return Verdict::regenerated;
    case influential_row: return Verdict::fragile;
    case mismatch:
    case differs_from_run:
    case hard_coded:
    case artifact_mismatch:
    case canary_artifact_mismatch: return Verdict::failed;
    default: return Verdict::unverifiable;
  }
}

// Returns why a mismatch in an inferred claim does not show that the paper is wrong, or nullopt if it does.
std::optional<ReasonCode> find_inference_excuse(const Evidence& evidence, const Inference& inference) {
  if (evidence.capture.matches_paper) return paper_matches_capture;
  if (!evidence.capture.is_refit) return incomplete_capture;
  if (evidence.capture.printed_by_run) return printed_by_run;
  if (inference.unverifiable_reason) return unknown_specification;

  // The other cells of a column exclude a convention, unless it is one row's scale or affects only p.
  const auto& mismatched = evidence.comparison.mismatched;
  const bool is_coefficient_matched = !std::ranges::contains(mismatched, paper::Field::estimate) &&
                                      !std::ranges::contains(mismatched, paper::Field::std_error);
  const auto is_possible = [&](const std::string& declaration) {
    return inference.is_single_cell || is_coefficient_matched || declaration.starts_with("`scale");
  };
  if (std::ranges::any_of(evidence.comparison.matching_conventions, is_possible)) return possible_convention;
  if (inference.is_single_cell && std::ranges::all_of(mismatched, paper::is_count)) return ambiguous_count;
  if (evidence.is_ocr) return ocr_mismatch;
  return std::nullopt;
}

// Returns nullopt if there is a printed number and every printed number matches the recomputation.
std::optional<ReasonCode> check_printed_numbers(const Evidence& evidence) {
  const auto& inference = evidence.inference;
  if (inference && inference->problem) return inference->model_index ? unsupported_model : no_matching_model;
  if (evidence.recomputed.problem) return not_recomputed;
  if (inference && inference->unsupported_errors_source) return unsupported_errors;
  const ComparisonEvidence& comparison = evidence.comparison;
  if (!comparison.mismatched.empty()) {
    if (evidence.recomputed.caveat) return programs_differ;
    return inference ? find_inference_excuse(evidence, *inference).value_or(mismatch) : mismatch;
  }
  if (comparison.fields.empty()) return no_printed_number;
  if (std::ranges::contains(comparison.fields, paper::Agreement::unresolved, &Comparison::agreement))
    return unresolved_comparison;
  return std::nullopt;
}

// Returns nullopt if the run gives the estimate, or if the audit runs no code.
std::optional<ReasonCode> check_output(const Evidence& evidence) {
  if (!evidence.run) return std::nullopt;
  if (!evidence.run->was_started) return code_not_run;
  if (evidence.run->output_match) return std::nullopt;
  // The number follows from a model that the run fitted, although the run does not show it.
  if (evidence.run->is_finished)
    return evidence.capture.is_refit ? std::nullopt : std::optional(not_in_output);
  if (evidence.capture.is_printing_failed && evidence.capture.is_refit) return std::nullopt;
  return not_in_partial_output;
}

ReasonCode find_initial_reason(const Evidence& evidence) {
  if (const auto reason = check_printed_numbers(evidence)) return *reason;
  if (const auto reason = check_output(evidence)) return *reason;
  if (evidence.inference && evidence.inference->label_conflict) return label_conflict;
  return evidence.recomputed.robustness.influential_row ? influential_row : match;
}

// Each rule below gets the verdict so far, and returns the reason that overrides it, if any.
using Rule = std::optional<ReasonCode> (*)(const Evidence& evidence, Verdict verdict);

std::optional<ReasonCode> check_run_conditions(const Evidence& evidence, Verdict verdict) {
  if (!evidence.run || verdict == Verdict::unverifiable) return std::nullopt;
  const RunEvidence& run = *evidence.run;
  if (!run.is_complete && run.upstream_failure) return upstream_failure;
  // A recomputation from the package's data does not depend on the run; one from captured rows does.
  if (verdict != Verdict::failed || !is_captured(evidence.claim.model)) return std::nullopt;
  if (!run.is_complete) return mismatch_in_incomplete_run;
  if (run.substitute_file) return substitute_file;
  return std::nullopt;
}

std::optional<ReasonCode> check_artifact(const Evidence& evidence, Verdict verdict) {
  if (!evidence.run || !evidence.run->artifact_fault || !evidence.run->is_finished ||
      evidence.recomputed.problem || verdict == Verdict::failed)
    return std::nullopt;
  return std::holds_alternative<ArtifactMismatch>(*evidence.run->artifact_fault) ? artifact_mismatch
                                                                                 : malformed_artifact;
}

std::optional<ReasonCode> check_canary(const Evidence& evidence, Verdict /*verdict*/) {
  if (!evidence.canary) return std::nullopt;
  switch (evidence.canary->outcome) {
    case Outcome::nondeterministic: return nondeterministic;
    case Outcome::seed_dependent: return seed_dependent;
    case Outcome::hard_coded:
      return evidence.run && evidence.run->is_complete ? hard_coded : hard_coded_in_incomplete_run;
    case Outcome::moved:
    case Outcome::does_not_apply: break;
  }
  return std::nullopt;
}

// A number that no captured model gives passes only if it moved with the data, or the data are its only
// possible source.
std::optional<ReasonCode> check_provenance(const Evidence& evidence, Verdict verdict) {
  if (!evidence.provenance || !is_passing(verdict)) return std::nullopt;
  const ProvenanceEvidence& provenance = *evidence.provenance;
  if (!evidence.canary) return provenance.has_read_data ? std::nullopt : std::optional(data_not_read);
  if (evidence.canary->outcome == Outcome::moved) return std::nullopt;
  if (provenance.literal_script) return typed_in_script;
  if (evidence.canary->predicted || evidence.canary->is_unmoved) return computation_not_shown;
  if (!provenance.other_inputs.empty()) return possibly_stored;
  if (provenance.is_data_workspace || !provenance.has_read_data) return computation_not_shown;
  return std::nullopt;
}

std::optional<ReasonCode> check_canary_artifact(const Evidence& evidence, Verdict verdict) {
  if (!evidence.canary_artifact_fault || !evidence.run || !evidence.run->is_complete || !is_passing(verdict))
    return std::nullopt;
  return std::holds_alternative<ArtifactMismatch>(*evidence.canary_artifact_fault)
             ? canary_artifact_mismatch
             : malformed_canary_artifact;
}

// A match with a number that the paper does not print reproduces nothing. Counts are exempt, because a paper
// may leave them for the reader to derive.
std::optional<ReasonCode> check_anchor(const Evidence& evidence, Verdict verdict) {
  const auto& anchor = evidence.anchor;
  if (!is_passing(verdict) || !anchor || anchor->status != paper::Anchor::Status::unanchored ||
      std::ranges::all_of(anchor->not_printed, paper::is_count))
    return std::nullopt;
  return not_in_paper;
}

// The refit only finds the most similar captured model. The alignment also knows the run's other models and
// tables, and the paper's labels.
std::optional<ReasonCode> check_alignment(const Evidence& evidence, Verdict verdict) {
  if (!evidence.inference) return std::nullopt;
  if (is_passing(verdict) && evidence.find_aligned_label_conflict() != nullptr) return label_conflict;
  if (verdict != Verdict::failed) return std::nullopt;
  const auto is_explained = [&](paper::Field field) {
    const auto found =
        evidence.aligned_numbers.find(field == paper::Field::stars ? paper::Field::estimate : field);
    if (found == evidence.aligned_numbers.end() || found->second.has_wrong_stars) return false;
    const AlignedNumber& aligned = found->second;
    return aligned.is_match() ||
           std::ranges::contains(std::array{probably_stale, possible_convention, label_conflict},
                                 aligned.reason);
  };
  return std::ranges::all_of(evidence.comparison.mismatched, is_explained) ? std::optional(other_source)
                                                                           : std::nullopt;
}

std::optional<ReasonCode> check_model_inputs(const Evidence& evidence, Verdict verdict) {
  // A declared claim that differs from the package's own data fails whatever the run reads.
  if (!is_passing(verdict) && !evidence.inference) return std::nullopt;
  if (verdict != Verdict::unverifiable && !evidence.stale_caches.empty()) return stale_cache;
  return is_passing(verdict) && evidence.simulated_outcome ? std::optional(simulated_outcome) : std::nullopt;
}

constexpr auto kRulesInOrder =
    std::to_array<Rule>({check_alignment, check_model_inputs, check_run_conditions, check_artifact,
                         check_canary, check_provenance, check_canary_artifact, check_anchor});

}  // namespace

Decision decide_verdict(const Evidence& evidence) {
  ReasonCode reason = find_initial_reason(evidence);
  for (const Rule rule : kRulesInOrder) reason = rule(evidence, get_verdict(reason)).value_or(reason);
  return {.verdict = get_verdict(reason), .reason = reason};
}

Decision decide_verdict(const NumberGroup& group) {
  NumberStatus worst = NumberStatus::regenerated;
  for (const JudgedNumber* number : group.numbers) worst = std::min(worst, number->status);
  const ReasonCode reason = group.numbers.empty()                 ? paper_partly_read
                            : worst == NumberStatus::contradicted ? differs_from_run
                            : worst == NumberStatus::unchecked    ? unchecked_numbers
                                                                  : regenerated_by_run;
  return {.verdict = get_verdict(reason), .reason = reason};
}

Verdict decide_audit_verdict(std::span<const JudgedClaim> claims, const std::optional<Run>& run) {
  if (claims.empty()) return Verdict::unverifiable;
  const Verdict worst = std::ranges::min_element(claims, {}, &JudgedClaim::verdict)->verdict;
  return run && !run->is_complete() ? std::min(worst, Verdict::unverifiable) : worst;
}

std::vector<std::string> list_suggested_conventions(const Evidence& evidence) {
  // If the specification is unknown or unsupported, a convention that fits one cell probably does so by
  // chance.
  const auto& inference = evidence.inference;
  const bool is_coincidental =
      inference && find_initial_reason(evidence) != mismatch &&
      (inference->unverifiable_reason ||
       is_unsupported_computation(*inference, evidence.capture.comparison, evidence.comparison.mismatched));
  return is_coincidental ? std::vector<std::string>() : evidence.comparison.matching_conventions;
}

bool is_unsupported_computation(const Inference& inference, const CaptureComparison& capture,
                                std::span<const paper::Field> mismatched) {
  const auto is_in_capture = [&](paper::Field field) {
    return std::ranges::contains(capture.agreeing, field);
  };
  return !inference.label_conflict && capture.is_match() &&
         (inference.problem || inference.unsupported_errors_source || !mismatched.empty()) &&
         std::ranges::all_of(mismatched, is_in_capture);
}

}  // namespace referee::audit
