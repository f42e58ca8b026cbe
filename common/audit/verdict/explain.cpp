#include "audit/verdict/explain.hpp"

#include <stdexcept>
#include <utility>

#include "audit/verdict/decide.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

// Joins the non-empty sentences with spaces.
std::string join_sentences(std::vector<std::string> sentences) {
  std::erase(sentences, "");
  return join(sentences, " ");
}

// Appends the sentences on the conventions that were selected for an inferred claim.
std::string add_note(std::string text, const Evidence& evidence) {
  return join_sentences({std::move(text), evidence.inference ? evidence.inference->note : ""});
}

// Returns a part of the evidence that the reason code implies is present.
template <class Value>
const Value& get_required(const std::optional<Value>& part) {
  if (!part) throw std::bad_optional_access();
  return *part;
}

std::string describe_conventions(const Evidence& evidence) {
  const auto conventions = list_suggested_conventions(evidence);
  if (conventions.empty()) return "";
  return fmt::format(
      "Every number of this claim would match with {}; if the paper did that, declare it on the claim.",
      join(conventions, " or "));
}

std::string describe_comparison(const Comparison& comparison, const Claim& claim) {
  if (comparison.field == paper::Field::stars && comparison.agreement == paper::Agreement::unresolved &&
      claim.conventions.legend.empty())
    return "What the stars mean is not declared; add the table's legend, like `legend: [.1, .05, .01]`.";
  const auto opening =
      fmt::format("The {} is printed as {}", paper::get_field_title(comparison.field), comparison.printed);
  if (!comparison.recomputed) return opening + ", but this fit has none.";
  if (comparison.agreement == paper::Agreement::mismatch)
    return fmt::format("{} but recomputes to {}.", opening, *comparison.recomputed);
  return fmt::format("{}; referee's arithmetic gives about {} and cannot resolve the last digits.", opening,
                     *comparison.recomputed);
}

// Returns one sentence for each printed number that has `agreement`.
std::string describe_comparisons(const Evidence& evidence, paper::Agreement agreement) {
  std::vector<std::string> sentences;
  for (const auto& comparison : evidence.comparison.fields) {
    if (comparison.agreement == agreement)
      sentences.push_back(describe_comparison(comparison, evidence.claim));
  }
  return join(sentences, " ");
}

// Describes the printed numbers against the captured model, for those that referee cannot recompute.
std::string describe_capture(const Evidence& evidence) {
  const CaptureComparison& capture = evidence.capture.comparison;
  std::vector<std::string> agreeing;
  std::vector<std::string> differing;
  std::vector<std::string> unchecked;
  agreeing.reserve(capture.agreeing.size());
  differing.reserve(capture.differing.size());
  for (const paper::Field field : capture.agreeing) agreeing.emplace_back(paper::get_field_title(field));
  for (const auto& [field, value] : capture.differing)
    differing.push_back(fmt::format("the {} as {:.6g}", paper::get_field_title(field), value));
  for (const paper::Field field : capture.not_captured) {
    if (!evidence.recomputed.values[field]) unchecked.emplace_back(paper::get_field_title(field));
  }
  return join_sentences(
      {differing.empty()
           ? ""
           : fmt::format("Unlike the paper, the run's model gives {}.", join(differing, " and ")),
       capture.is_match() ? fmt::format("The paper has the run's own {}.", join(agreeing, ", ")) : "",
       unchecked.empty() ? "" : fmt::format("Not checked: {}.", join(unchecked, ", "))});
}

std::string describe_problem(const Evidence& evidence) {
  const auto& inference = evidence.inference;
  if (!inference || !inference->problem) return add_note(get_required(evidence.recomputed.problem), evidence);
  const auto& run = evidence.run;
  const std::string problem =
      run && run->was_started ? *inference->problem : "The code was not run, so no model gives this result.";
  const std::string detail = inference->model_index ? describe_capture(evidence)
                             : run && run->output_match
                                 ? "The run prints this number, but referee could not recompute it."
                                 : "";
  return add_note(join_sentences({problem, detail}), evidence);
}

std::string describe_missing_numbers(const Evidence& evidence) {
  if (!evidence.inference || !evidence.claim.reported.empty())
    return "No printed number is declared. Give them under `reported` in claims.yaml.";
  const auto& row = evidence.recomputed.robustness.influential_row;
  return fmt::format("No printed number was at hand to check. referee's fit {} the run's{}.",
                     evidence.capture.is_refit ? "agrees with" : "differs from",
                     row ? ", and the result rests on " + describe_row(*row, evidence.claim.model) : "");
}

std::string describe_mismatch(const Evidence& evidence) {
  const std::string numbers = describe_comparisons(evidence, paper::Agreement::mismatch);
  const Recomputation& recomputed = evidence.recomputed;
  if (recomputed.caveat) return join_sentences({numbers, *recomputed.caveat, describe_conventions(evidence)});
  // `remark` starts with a space. It concerns the data file, which a captured model does not use.
  return join_sentences({numbers + (is_captured(evidence.claim.model) ? "" : recomputed.remark),
                         evidence.comparison.differs_only_in_sign ? "Only the sign differs." : "",
                         describe_conventions(evidence)});
}

// For a mismatch that neither a caveat nor the inference excuses.
std::string describe_established_mismatch(const Evidence& evidence) {
  const bool is_contradicted_by_run = evidence.inference && evidence.run && evidence.run->is_complete;
  return add_note(join_sentences({describe_mismatch(evidence),
                                  is_contradicted_by_run ? "The author's run does not give it either." : ""}),
                  evidence);
}

std::string describe_excused_mismatch(const Evidence& evidence, const std::string& excuse) {
  return add_note(describe_mismatch(evidence) + " " + excuse, evidence);
}

std::string describe_unsupported_errors(const Evidence& evidence) {
  return join_sentences({evidence.comparison.mismatched.empty() ? "referee's estimate agrees with the run's."
                                                                : describe_mismatch(evidence),
                         get_required(evidence.inference).unverifiable_reason.value_or(""),
                         describe_capture(evidence)});
}

std::string describe_printed_by_run(const PrintedByRun& printed) {
  return fmt::format(
      "But the run prints {} too ({}, line {}), so it may come from a step that was not captured.",
      printed.number.text, printed.match.file, printed.match.line);
}

std::string describe_substitute_file(const Alias& alias) {
  return fmt::format("But the package has no `{}`, and `{}`, which the run read for it, may hold other data.",
                     alias.path, alias.target.value_or(""));
}

std::string describe_upstream_failure(const Evidence& evidence) {
  return fmt::format(
      "{} But its model read an object or a file that the failed statement at {} should have written.",
      evidence.comparison.mismatched.empty() ? "Every number of this claim matches."
                                             : describe_established_mismatch(evidence),
      get_required(get_required(evidence.run).upstream_failure));
}

std::string describe_unconfirmed_match(std::string_view clause) {
  return fmt::format("Every number of this claim matches the data, but {}.", clause);
}

std::string describe_partial_output() {
  return describe_unconfirmed_match(
      "the code did not confirm it: the parts of the run that worked, and that depend on no failed "
      "statement, do not give the estimate");
}

std::string describe_missing_output(const RunEvidence& run) {
  return describe_unconfirmed_match(
             "the estimate is in neither the run's output nor the text files that it wrote") +
         fmt::format(
             " Make the code print it beside its term, with at least the paper's digits. Results that came "
             "with the package do not count{}.",
             run.uses_make ? "; give `make` the flag -B so that it rebuilds them" : "");
}

// For a match that an inconclusive canary could not confirm.
std::string describe_unproven_match(const Evidence& evidence, ReasonCode reason) {
  const ProvenanceEvidence& provenance = get_required(evidence.provenance);
  std::string clause = "nothing shows that the run computed it";
  if (reason == ReasonCode::typed_in_script)
    clause = "the estimate is typed in " + get_required(provenance.literal_script);
  if (reason == ReasonCode::possibly_stored)
    clause = "the run may have read it from " + format_truncated_list(provenance.other_inputs, 3);
  return describe_unconfirmed_match(clause) + " " + get_required(evidence.canary).explanation;
}

std::string describe_unread_data(const Model& model) {
  return describe_unconfirmed_match(fmt::format(
      "the run never reads {}, and no model that referee captured gives the estimate", model.data));
}

// Only a number that referee could not recompute, or an established mismatch, is tested for randomness.
std::string describe_random_result(const Evidence& evidence) {
  return join_sentences(
      {evidence.recomputed.problem ? describe_problem(evidence) : describe_established_mismatch(evidence),
       get_required(evidence.canary).explanation});
}

std::string describe_artifact_fault(const ArtifactFault& fault) {
  if (const auto* malformed = std::get_if<MalformedArtifact>(&fault))
    return malformed->promise + ", and the run printed something else.";
  const auto& [field, artifact_value, recomputed_value] = std::get<ArtifactMismatch>(fault);
  return fmt::format("The run gives the {} as {}, but the data give {:.8g}.", paper::get_field_title(field),
                     artifact_value, recomputed_value);
}

std::string describe_influential_row(const InfluentialObservation& row, const Evidence& evidence) {
  using Kind = InfluentialObservation::Kind;
  const FieldValues& values = evidence.recomputed.values;
  const auto opening =
      "Every number of this claim matches, but without " + describe_row(row, evidence.claim.model);
  if (row.kind == Kind::inestimable) return opening + " the term cannot be estimated.";
  const auto p_change = fmt::format("{} p moves across .05, from {:.4g} to {:.4g}", opening,
                                    values[paper::Field::p].value_or(0), row.p.value_or(0));
  if (!row.estimate) return row.p ? p_change + "." : opening + " too few rows remain for the test.";
  const auto estimate_change = fmt::format("the estimate moves from {:.4g} to {:.4g}",
                                           values[paper::Field::estimate].value_or(0), *row.estimate);
  if (row.kind == Kind::sign) return fmt::format("{} {}, which flips its sign.", opening, estimate_change);
  if (row.kind == Kind::size)
    return fmt::format("{} {}, a change of {:.0f}% or more.", opening, estimate_change, 100 * kFragileShift);
  if (!row.p) return opening + " too few rows remain to test the estimate.";
  return fmt::format("{}, and {}.", p_change, estimate_change);
}

std::string describe_robustness(const Robustness& robustness) {
  if (robustness.is_exhaustive)
    return "Every number of this claim matches, and no single row changes the result.";
  if (robustness.refit_count == 0)
    return "Every number of this claim matches, and by an approximation of each row's influence, no single "
           "row "
           "changes the result. No row was refitted.";
  return fmt::format(
      "Every number of this claim matches, and none of the most influential rows changes the result. All "
      "rows were "
      "ranked, and the top {} refitted.",
      robustness.refit_count);
}

std::string describe_match(const Evidence& evidence) {
  const Robustness& robustness = evidence.recomputed.robustness;
  const std::string cause = evidence.capture.is_printing_failed
                                ? "the statement that was to show it failed."
                                : "its text output does not show this estimate.";
  const bool is_unprinted = evidence.run && !evidence.run->output_match;
  return join_sentences({robustness.influential_row
                             ? describe_influential_row(*robustness.influential_row, evidence)
                             : describe_robustness(robustness),
                         is_unprinted ? "The run fitted this model, but " + cause : ""});
}

std::string describe_label_conflict(const Evidence& evidence) {
  const std::string opening = "The numbers are those of the run's model. ";
  if (const auto& conflict = get_required(evidence.inference).label_conflict) return opening + *conflict;
  const AlignedNumber* aligned = evidence.find_aligned_label_conflict();
  return fmt::format("{}But {}.", opening, aligned != nullptr ? aligned->detail : "a label contradicts it");
}

std::string describe_simulated_outcome(const Evidence& evidence) {
  return fmt::format(
      "The numbers are those of the run's model. But its outcome does not follow a change to the data's "
      "column `{}`, "
      "and changes with the random seed, so it appears to be simulated.",
      get_required(evidence.simulated_outcome));
}

std::string describe_stale_caches(const Evidence& evidence) {
  return fmt::format(
      "The run reads {}, which its code can also write. When that is removed first, the model has other "
      "estimates, "
      "so the stored copy is stale.",
      format_truncated_list(evidence.stale_caches, 3));
}

std::string describe_reason(ReasonCode reason, const Evidence& evidence) {
  using enum ReasonCode;
  const auto with_note = [&](std::string text) { return add_note(std::move(text), evidence); };
  const auto with_excuse = [&](const std::string& text) { return describe_excused_mismatch(evidence, text); };
  switch (reason) {
    case no_matching_model:
    case unsupported_model:
    case not_recomputed: return describe_problem(evidence);
    case no_printed_number: return with_note(describe_missing_numbers(evidence));
    case mismatch: return describe_established_mismatch(evidence);
    case unsupported_errors: return with_note(describe_unsupported_errors(evidence));
    case unresolved_comparison:
      return with_note(join_sentences(
          {describe_comparisons(evidence, paper::Agreement::unresolved), describe_conventions(evidence)}));
    case programs_differ: return with_note(describe_mismatch(evidence));
    case paper_matches_capture:
      return with_excuse(
          "The paper agrees with the author's run, so the run computes it in a way that referee does not.");
    case incomplete_capture:
      return with_excuse("referee's fit is not the run's, so the model was not wholly captured.");
    case printed_by_run:
      return with_excuse(describe_printed_by_run(get_required(evidence.capture.printed_by_run)));
    case unknown_specification:
      return with_excuse(get_required(get_required(evidence.inference).unverifiable_reason));
    case possible_convention: return with_excuse("Nothing else in the paper shows whether it did.");
    case ambiguous_count: return with_excuse("The count may be of something else in the sentence.");
    case ocr_mismatch:
      return with_excuse("But the number was recognized in an image, and may have been misread.");
    case other_source: return with_excuse("But it may correspond to something else that the run computed.");
    case mismatch_in_incomplete_run:
      return describe_established_mismatch(evidence) +
             " But not all of the code ran, and the part that did not might have changed this.";
    case substitute_file:
      return describe_established_mismatch(evidence) + " " +
             describe_substitute_file(get_required(get_required(evidence.run).substitute_file));
    case code_not_run: return with_note(describe_unconfirmed_match("the code was not run"));
    case not_in_partial_output: return with_note(describe_partial_output());
    case not_in_output: return with_note(describe_missing_output(get_required(evidence.run)));
    case label_conflict: return with_note(describe_label_conflict(evidence));
    case data_not_read: return describe_unread_data(evidence.claim.model);
    case typed_in_script:
    case possibly_stored:
    case computation_not_shown: return describe_unproven_match(evidence, reason);
    case not_in_paper:
      return "The declared numbers match the data. " + get_required(evidence.anchor).explanation +
             " Copy each number as the paper prints it, or correct the paper.";
    case upstream_failure: return describe_upstream_failure(evidence);
    case nondeterministic:
    case seed_dependent: return describe_random_result(evidence);
    case simulated_outcome: return describe_simulated_outcome(evidence);
    case stale_cache: return describe_stale_caches(evidence);
    case hard_coded:
    case hard_coded_in_incomplete_run: return get_required(evidence.canary).explanation;
    case malformed_artifact:
    case artifact_mismatch:
      return describe_artifact_fault(get_required(get_required(evidence.run).artifact_fault));
    case malformed_canary_artifact:
    case canary_artifact_mismatch:
      return "With the data changed: " +
             describe_artifact_fault(get_required(evidence.canary_artifact_fault));
    case influential_row:
    case match: return with_note(describe_match(evidence));
    default:
      throw std::logic_error(
          fmt::format("`{}` is not the reason of a recomputed claim", get_enum_name(reason)));
  }
}

}  // namespace

std::string explain_reason(ReasonCode reason, const Evidence& evidence) {
  const auto& anchor = evidence.anchor;
  const bool needs_anchor_note =
      anchor && anchor->status == paper::Anchor::Status::unanchored && reason != ReasonCode::not_in_paper;
  return join_sentences({describe_reason(reason, evidence), needs_anchor_note ? anchor->explanation : ""});
}

std::string describe_row(const InfluentialObservation& observation, const Model& model) {
  if (is_captured(model)) return fmt::format("the model's row {}", observation.row);
  if (observation.line == 0) return fmt::format("row {} of {}", observation.row, model.data);
  return fmt::format("row {} (line {} of {})", observation.row, observation.line, model.data);
}

}  // namespace referee::audit
