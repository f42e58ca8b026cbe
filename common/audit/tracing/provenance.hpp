// What a run's captured models and file accesses show about the origin of a claim's number.
#pragma once

#include "audit/schema/canary.hpp"
#include "audit/tracing/run_output.hpp"
#include "audit/tracing/traced_claim.hpp"

namespace referee::audit {

// Returns a model in `captures` that has the claim's recomputed estimate or test statistic, or null.
const CapturedModel* find_matching_model(const TracedClaim& traced, const Captures& captures);
inline bool has_matching_model(const TracedClaim& traced, const Captures& captures) {
  return find_matching_model(traced, captures) != nullptr;
}

// Whether the claim was recomputed from captured rows or has a matching model. If not, only a change to the
// data can show that the run computed it.
bool has_model_evidence(const TracedClaim& traced, const Captures& captures);

// Whether referee's fit has the estimate of the model from which the claim was inferred. False if the claim
// is declared.
bool is_refit_of_capture(const TracedClaim& traced);

// Whether one of the captured model's sets of errors gives all of `numbers`. False if the claim is declared.
bool is_matched_by_capture(const TracedClaim& traced, std::span<const paper::ReportedValue> numbers);

// Whether `run` read the model's data file or a copy of it.
bool has_read_data(const Run& run, const Model& model, const Inventory& source);

// Returns `plan.inputs` without `excluded`. Any of these files could contain a stored result.
std::vector<std::string> list_other_inputs(const CanaryPlan& plan, std::span<const std::string> excluded);

// Returns the location of a failed statement that should have written a file or object that `model` reads.
std::optional<std::string> find_upstream_failure(const Model& model, const RunOutput& output);

// Whether the alias's target is a file whose name differs from the requested one in more than letter case.
bool is_substitute_file(const Alias& alias);

}  // namespace referee::audit
