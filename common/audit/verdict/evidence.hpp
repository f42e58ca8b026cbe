// Everything that is known about one claim. Checks add facts here; only decide_verdict() draws a conclusion.
#pragma once

#include <memory>

#include "audit/schema/aligned_numbers.hpp"
#include "audit/schema/ledger.hpp"
#include "audit/tracing/artifact_fault.hpp"
#include "audit/tracing/number_links.hpp"

namespace referee::audit {

// The printed numbers against the recomputed ones.
struct ComparisonEvidence {
  std::vector<Comparison> fields;
  std::vector<paper::Field> mismatched;
  // Declarations for claims.yaml, under each of which every printed number would match.
  std::vector<std::string> matching_conventions;
  bool differs_only_in_sign = false;
};

// A number that differs from the recomputation, and that the run's output has.
struct PrintedByRun {
  paper::ReportedValue number;
  OutputMatch match;
};

// An inferred claim against the model that the run fitted.
struct CaptureEvidence {
  CaptureComparison comparison;
  bool is_refit = false;            // referee's fit has the captured estimate
  bool matches_paper = false;       // the captured model gives every mismatched number
  bool is_printing_failed = false;  // the statement that was to print the model failed
  std::optional<PrintedByRun> printed_by_run;
};

// The first run of the author's code.
struct RunEvidence {
  bool was_started = false;
  bool is_finished = false;
  bool is_complete = false;  // it finished, and no library was missing
  bool uses_make = false;
  std::optional<OutputMatch> output_match;
  std::optional<std::string>
      upstream_failure;  // the location of a failed statement that the model depends on
  std::optional<Alias> substitute_file;
  std::optional<ArtifactFault> artifact_fault;
};

// Where a number could have come from, if no captured model gives it.
struct ProvenanceEvidence {
  bool has_read_data = false;
  bool is_data_workspace = false;             // an R workspace, which can contain stored results too
  std::optional<std::string> literal_script;  // a script in which the number is typed
  std::vector<std::string> other_inputs;      // files besides the data that the run read
};

struct Evidence : TracedClaim {
  ComparisonEvidence comparison;
  CaptureEvidence capture;         // meaningful only if `inference` is set
  std::optional<RunEvidence> run;  // nullopt for `verify`
  // These are absent until the reruns have been read.
  std::optional<CanaryResult> canary;
  std::optional<ArtifactFault> canary_artifact_fault;
  std::optional<ProvenanceEvidence> provenance;
  std::optional<std::string>
      simulated_outcome;                  // the outcome's name, if it follows the seed and not the data
  std::vector<std::string> stale_caches;  // files without which the model has other estimates
  std::optional<paper::Anchor> anchor;    // where the paper prints the claim's numbers
  std::vector<LinkedNumber> numbers;
  bool is_ocr = false;                                    // a number of its result was recognized in an image
  std::map<paper::Field, AlignedNumber> aligned_numbers;  // the counterparts of `claim.reported` in the run

  // Returns what the claim was checked against, or nullopt if it was neither recomputed nor printed.
  [[nodiscard]] std::optional<Basis> get_basis() const {
    if (!recomputed.problem) return is_captured(claim.model) ? Basis::captured : Basis::data;
    return run && run->output_match ? std::optional(Basis::output) : std::nullopt;
  }

  // Compares `entry`, to which `link` refers, with the recomputation.
  [[nodiscard]] paper::Agreement compare_number(const LinkedNumber& link,
                                                const paper::InventoryEntry& entry) const {
    const auto printed = parse_inventory_entry(entry);
    if (!link.field || !printed) return paper::Agreement::unresolved;
    return recomputed.compare({.field = *link.field, .printed = *printed}, claim.rounding);
  }

  // Returns the first reported number whose label the run contradicts, or null.
  [[nodiscard]] const AlignedNumber* find_aligned_label_conflict() const {
    for (const auto& [field, aligned] : aligned_numbers) {
      if (aligned.reason == ReasonCode::label_conflict) return &aligned;
    }
    return nullptr;
  }
};

// The facts about the run that every aligned number shares.
struct AlignedRunFacts {
  bool is_complete = false;
  bool has_substitute_file = false;
  bool sets_seed = false;
  bool has_no_inputs = false;  // it read only code
  bool has_unseeded_draws = false;
  bool are_inputs_known = false;
  std::vector<std::string> caches;
  std::vector<std::string> version_differences;  // clauses, for the libraries that are pinned
};

// Whose value an output that came with the package has.
enum class DepositAgreement : std::uint8_t { none, paper, run };

// A number of the paper against its counterpart in the run. A change is nullopt if there was no such rerun.
struct AlignmentEvidence {
  AlignedNumber aligned;
  std::shared_ptr<const AlignedRunFacts> run;
  std::optional<SourceChange> with_other_seeds;
  std::optional<SourceChange> without_caches;
  std::optional<SourceChange> with_changed_data;
  // The inputs that may contain it as a stored result, and those of them that no rerun changed in full.
  std::vector<std::string> possible_stores;
  std::vector<std::string> unchanged_stores;
  bool is_integer = false;  // or a bound
  bool is_ocr = false;
  DepositAgreement deposit_agreement = DepositAgreement::none;
  bool is_adjusted_p_value = false;  // the paper says that it is corrected or one-sided
  bool is_isolated_gap = false;  // it is its source's only difference, and exceeds one unit of the last digit
};
using AlignmentEvidenceMap = std::map<std::size_t, AlignmentEvidence>;  // by index in the paper's inventory

// Results of one table, note or sentence that no refit decides, or else the paper's unread parts.
struct NumberGroup {
  std::string id;
  std::string location;
  std::vector<const JudgedNumber*> numbers;
  std::vector<std::string> unread_parts;
  bool has_moved = false;  // the source of one of `numbers` followed a change to the data
};

}  // namespace referee::audit
