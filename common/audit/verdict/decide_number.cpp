#include "audit/verdict/decide_number.hpp"

#include <algorithm>

namespace referee::audit {
namespace {

using enum ReasonCode;

ReasonCode get_defect_reason(paper::NumberDefect defect) {
  return defect == paper::NumberDefect::malformed ? malformed_number : unknown_sign;
}

// Returns why a value in the run's output may not have been computed by this run, or nullopt if it was.
std::optional<ReasonCode> find_provenance_gap(const AlignmentEvidence& evidence) {
  if (evidence.aligned.is_from_model || evidence.with_changed_data == SourceChange::moved)
    return std::nullopt;
  if (evidence.aligned.literal_script) return typed_in_script;
  const AlignedRunFacts& run = *evidence.run;
  if (run.has_no_inputs) return std::nullopt;
  // A change to the data's values leaves counts as they were, and a quantile may remain the same data value.
  const bool is_data_value = !evidence.aligned.containing_inputs.empty() && evidence.unchanged_stores.empty();
  if (evidence.with_changed_data == SourceChange::unchanged_in_moved_table &&
      (evidence.is_integer || is_data_value))
    return std::nullopt;
  // No run on changed data tested the value, but it is in no file that it could be copied from.
  const bool is_untested = evidence.is_integer || evidence.with_changed_data.value_or(
                                                      SourceChange::unknown) == SourceChange::unknown;
  if (is_untested && run.are_inputs_known && evidence.possible_stores.empty()) return std::nullopt;
  return run.are_inputs_known && !evidence.unchanged_stores.empty() ? possibly_stored : computation_not_shown;
}

// Returns why a difference from the run does not show that the paper is wrong, or nullopt if it does.
std::optional<ReasonCode> find_difference_excuse(const AlignmentEvidence& evidence) {
  const AlignedRunFacts& run = *evidence.run;
  if (evidence.is_ocr) return ocr_mismatch;
  if (evidence.is_adjusted_p_value) return possible_convention;
  if (evidence.with_other_seeds == SourceChange::moved || evidence.with_other_seeds == SourceChange::unknown)
    return run.sets_seed ? seed_dependent : nondeterministic;
  if (!evidence.with_other_seeds && run.has_unseeded_draws) return nondeterministic;
  // The author's own run gave the same value, so no shortcoming of this run caused the difference.
  if (evidence.deposit_agreement == DepositAgreement::run) return std::nullopt;
  if (!run.is_complete) return mismatch_in_incomplete_run;
  if (run.has_substitute_file) return substitute_file;
  // Another version of a library moves several values, or a last digit.
  if (!run.version_differences.empty() && !evidence.is_isolated_gap) return other_library_versions;
  // It is no misprint, since the code once gave it. Either the code or an unpinned library has changed.
  if (evidence.deposit_agreement == DepositAgreement::paper) return probably_stale;

  return std::nullopt;
}

// For these reasons the claims say nothing about a number.
constexpr std::array kUninformativeReasons{not_interpreted, no_matching_model, not_compared,   not_declared,
                                           not_a_result,    other_source,      ambiguous_count};
// For these, referee's refit is inconclusive, and does not show that the run or a label is unreliable.
constexpr std::array kInconclusiveRefitReasons{
    unsupported_model, not_recomputed,        unsupported_errors, unresolved_comparison, incomplete_capture,
    printed_by_run,    unknown_specification, not_in_output,      not_in_partial_output};
// These explain a difference, so only a match can replace them.
constexpr std::array kExcusedReasons{programs_differ, paper_matches_capture,      possible_convention,
                                     ocr_mismatch,    mismatch_in_incomplete_run, substitute_file};

}  // namespace

NumberDecision decide_number_status(const Evidence& evidence, const Decision& decision,
                                    const LinkedNumber& link, const paper::InventoryEntry& entry) {
  if (entry.defect) return {.reason = get_defect_reason(*entry.defect)};
  // An earlier reason hides a label conflict, and must not let the alignment override it.
  if (evidence.inference && evidence.inference->label_conflict && evidence.comparison.mismatched.empty() &&
      std::ranges::contains(kInconclusiveRefitReasons, decision.reason))
    return {.reason = label_conflict};
  if (!is_passing(decision.verdict) && decision.reason != mismatch) return {.reason = decision.reason};
  const paper::Agreement agreement = evidence.compare_number(link, entry);
  if (agreement == paper::Agreement::unresolved) return {.reason = not_compared};
  if (agreement == paper::Agreement::mismatch)
    return link.is_reported ? NumberDecision{NumberStatus::contradicted, mismatch}
                            : NumberDecision{.reason = ambiguous_count};
  // A mismatch in another number ends the checks of a declared claim before that of the run's output.
  if (!is_passing(decision.verdict) && !evidence.inference && evidence.run && !evidence.run->output_match)
    return {.reason = evidence.run->was_started ? not_in_output : code_not_run};
  return {NumberStatus::recomputed, match};
}

NumberDecision decide_number_status(const AlignmentEvidence& evidence) {
  const AlignedNumber& aligned = evidence.aligned;
  if (aligned.reason == probably_stale && evidence.with_other_seeds >= SourceChange::unchanged_in_moved_table)
    return {.reason = evidence.run->sets_seed ? seed_dependent : nondeterministic};
  if (!aligned.is_match() && !aligned.is_difference()) return {.reason = aligned.reason};
  if (evidence.without_caches == SourceChange::moved) return {.reason = stale_cache};
  if (aligned.is_difference()) {
    const auto excuse = find_difference_excuse(evidence);
    return excuse ? NumberDecision{.reason = *excuse}
                  : NumberDecision{NumberStatus::contradicted, aligned.reason};
  }
  if (aligned.has_wrong_stars) return {.reason = wrong_stars};
  const auto gap = find_provenance_gap(evidence);
  return gap ? NumberDecision{.reason = *gap} : NumberDecision{NumberStatus::regenerated, aligned.reason};
}

bool is_superseded(const NumberDecision& current, bool matches_refit, const NumberDecision& aligned) {
  if (current.status != NumberStatus::unchecked) return false;
  if (std::ranges::contains(kUninformativeReasons, current.reason)) return true;
  const bool is_inconclusive = std::ranges::contains(kInconclusiveRefitReasons, current.reason);
  switch (aligned.status) {
    case NumberStatus::contradicted: return is_inconclusive && !matches_refit;
    case NumberStatus::unchecked:
      return is_inconclusive &&
             std::ranges::contains(std::array{probably_stale, seed_dependent, nondeterministic},
                                   aligned.reason);
    default: return is_inconclusive || std::ranges::contains(kExcusedReasons, current.reason);
  }
}

ReasonCode get_unlinked_reason(const paper::InventoryEntry& entry, bool is_inferred) {
  if (entry.defect) return get_defect_reason(*entry.defect);
  if (entry.kind == paper::NumberKind::prose) return not_a_result;
  if (!is_inferred) return not_declared;
  return entry.result ? no_matching_model : not_interpreted;
}

}  // namespace referee::audit
