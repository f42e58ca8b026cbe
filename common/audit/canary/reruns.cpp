#include "audit/canary/reruns.hpp"

#include <algorithm>
#include <cmath>

#include "audit/tracing/provenance.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

using Outcome = CanaryResult::Outcome;

CanaryResult make_inconclusive_result(std::string_view reason) {
  return {.explanation = fmt::format("The canary does not apply: {}.", reason)};
}

bool is_near(double a, double b, double relative_tolerance) {
  return std::abs(a - b) <= relative_tolerance * std::max(std::abs(a), std::abs(b));
}

bool was_changed_at_reading(const Run& run, const Model& model) {
  return std::ranges::contains(run.read_changes, model.data.str(), &DataChange::file);
}

}  // namespace

Reruns::Reruns(provenance::Packet& packet, RunOutput& first, const Inventory& source)
    : first_(first), source_(source), plan_(packet.load<CanaryPlan>()) {
  for (const auto& change : plan_.changes) canary_files_.push_back(change.file);
  if (packet.contains(kRepeatRun.get_record_path())) repeat_.emplace(packet, kRepeatRun);
  if (packet.contains(kReseededRun.get_record_path())) reseeded_.emplace(packet, kReseededRun);
  if (!packet.contains(CanaryPlan::kPredictionFile)) return;
  canary_.emplace(packet, kCanaryRun);
  if (plan_.changes.empty() && canary_->run.read_changes.empty()) {
    canary_.reset();
    return;
  }
  for (const auto& prediction : packet.load<Recomputations>(CanaryPlan::kPredictionFile).results)
    predictions_[prediction.id] = prediction;
}

void Reruns::load_all_columns_run(provenance::Packet& packet) {
  if (!packet.contains(kAllColumnsRun.get_record_path())) return;
  all_columns_.emplace(packet, kAllColumnsRun);
  const Tree data = packet.open_tree(CanaryPlan::kAllColumnsDataDirectory);
  for (const auto& file : data.get_inventory().files) all_columns_files_.push_back(file.path.str());
  if (all_columns_files_.empty() && all_columns_->run.read_changes.empty()) all_columns_.reset();
}

std::optional<CanaryResult> Reruns::test_claim(const TracedClaim& traced,
                                               const FirstRunResult& first_result) {
  if (auto result = test_determinism(traced, first_result)) return result;
  if (!plan_.claims.contains(traced.recomputed.id)) return std::nullopt;
  if (all_columns_ && is_comparable(all_columns_) && !all_columns_->find_number(traced.queries) &&
      needs_all_columns_run(traced, first_result))
    return CanaryResult{Outcome::moved, "With every column of the data changed, the run's result moved."};
  return test_changed_data(traced, first_result);
}

bool Reruns::needs_all_columns_run(const TracedClaim& traced, const FirstRunResult& first_result) {
  if (!is_passing(first_result.verdict) || has_model_evidence(traced, first_.captures)) return false;
  return !plan_.claims.contains(traced.recomputed.id) ||
         test_changed_data(traced, first_result).outcome != Outcome::moved;
}

std::string_view Reruns::get_canary_stdout() const {
  return canary_ ? std::string_view(canary_->stdout_text) : std::string_view();
}

const Recomputation* Reruns::find_prediction(const std::string& claim_id) const {
  const auto prediction = predictions_.find(claim_id);
  return prediction == predictions_.end() ? nullptr : &prediction->second;
}

std::optional<CanaryResult> Reruns::test_determinism(const TracedClaim& traced,
                                                     const FirstRunResult& first_result) {
  const bool differs_when_repeated = first_result.is_output_only && repeat_ && repeat_->run.is_finished() &&
                                     !repeat_->find_number(traced.queries);
  if (!differs_when_repeated && !depends_on_seed(traced, first_result)) return std::nullopt;
  if (differs_when_repeated || plan_.sets_seed != true)
    return CanaryResult{Outcome::nondeterministic,
                        "The run's numbers differ between identical runs; set a seed."};
  return CanaryResult{Outcome::seed_dependent,
                      "But the result was not the same with another seed, and the random numbers that a seed "
                      "gives change with the versions of libraries."};
}

// Whether a failed inferred claim's numbers changed in the reseeded run, or that run did not fit its model.
bool Reruns::depends_on_seed(const TracedClaim& traced, const FirstRunResult& first_result) const {
  if (!reseeded_ || !traced.inference || first_result.verdict != Verdict::failed) return false;
  const std::size_t index = traced.inference->model_index.value_or(SIZE_MAX);
  const auto& before = first_.captures.models;
  const auto& after = reseeded_->captures.models;
  if (index >= std::min(before.size(), after.size()) || before[index].estimate != after[index].estimate)
    return true;
  // A standard error may come from a bootstrap, which no hook captures, so compare the whole output.
  return !std::ranges::contains(first_result.mismatched, paper::Field::estimate) &&
         !std::ranges::contains(first_result.mismatched, paper::Field::n) &&
         !first_.has_same_fractions(*reseeded_);
}

// A rerun that executed fewer statements than the first run may omit a number for that reason alone.
bool Reruns::is_comparable(const std::optional<RunOutput>& rerun) const {
  return rerun && rerun->run.termination_reason == system::TerminationReason::exited &&
         rerun->run.is_finished() == first_.run.is_finished() &&
         rerun->run.failures.size() <= first_.run.failures.size();
}

CanaryResult Reruns::test_changed_data(const TracedClaim& traced, const FirstRunResult& first_result) {
  if (!canary_) return make_inconclusive_result(plan_.reason);
  RunOutput& canary = *canary_;
  if (first_.run.is_finished() && !canary.run.is_finished())
    return make_inconclusive_result("the run did not finish on the changed data");
  if (traced.inference) {
    const std::size_t index = traced.inference->model_index.value_or(0);
    const auto& before = first_.captures.models;
    const auto& after = canary.captures.models;
    if (index >= std::min(before.size(), after.size()) || before[index].call != after[index].call)
      return make_inconclusive_result("the run fitted other models on the changed data");
  }
  if (was_changed_at_reading(canary.run, traced.claim.model)) return test_read_changes(traced, canary);
  const Recomputation* prediction = find_prediction(traced.recomputed.id);
  const auto original_queries = make_output_queries(traced, traced.recomputed);
  const auto predicted = prediction == nullptr || prediction->problem
                             ? std::vector<NumberQuery>()
                             : make_output_queries(traced, *prediction);
  if (predicted.empty() || original_queries.empty())
    return make_inconclusive_result("the model cannot be fitted to the changed data");
  const NumberQuery& original = original_queries[0];
  if (is_near(predicted[0].value, original.value, 1e-9))
    return make_inconclusive_result(is_captured(traced.claim.model) ? "the change did not reach this model"
                                                                    : "the change does not move this result");
  // NumberIndex also matches on four significant digits.
  const double resolution = std::max(std::pow(10, original.last_digit), 1e-3 * std::abs(original.value));
  if (std::abs(predicted[0].value - original.value) <= 2 * (resolution + original.uncertainty))
    return make_inconclusive_result("the change would not move the printed digits");
  return compare_with_prediction(traced, first_result, canary, original.value, predicted);
}

// There is no changed copy of the claim's data file from which to predict the new result.
CanaryResult Reruns::test_read_changes(const TracedClaim& traced, RunOutput& canary) {
  if (!is_comparable(canary_)) return make_inconclusive_result("the run did not finish on the changed data");
  if (!canary.find_number(traced.queries))
    return {Outcome::moved, "With the data changed as the run read them, its result moved."};
  CanaryResult result =
      make_inconclusive_result("the result did not move when the data were changed as the run read them");
  result.is_unmoved = true;
  return result;
}

CanaryResult Reruns::compare_with_prediction(const TracedClaim& traced, const FirstRunResult& first_result,
                                             RunOutput& canary, double original,
                                             std::span<const NumberQuery> predicted) {
  const auto& literal_script = plan_.claims.at(traced.recomputed.id).literal_script;
  const auto unchanged = canary.find_number(traced.queries);
  const double predicted_value = predicted[0].value;
  // With a mismatch, the queries are for the paper's number, about which the prediction says nothing.
  const bool has_mismatch = !first_result.mismatched.empty();
  if (!has_mismatch && canary.find_number(predicted)) {
    const bool is_stale = unchanged && literal_script && !canary.find_number(predicted, unchanged->file);
    return {Outcome::moved,
            fmt::format("With the data changed, the run's result moved from {:.4g} to {:.4g}, as predicted.",
                        original, predicted_value),
            predicted_value, is_stale ? std::optional(unchanged->file) : std::nullopt};
  }
  const auto make_result = [&](std::string_view reason) {
    CanaryResult result = make_inconclusive_result(reason);
    result.predicted = predicted_value;
    return result;
  };
  if (!unchanged || !first_.find_number(traced.queries, unchanged->file))
    return make_result("the result moved, but the run's output does not show where to");
  if (has_mismatch && !literal_script)
    return make_result("the number stood still, but may come from other data");
  if (const auto reason = find_inconclusive_reason(traced, canary)) return make_result(*reason);
  return {Outcome::hard_coded,
          fmt::format("The result is hard-coded. With the data changed it should have moved from {:.4g} to "
                      "{:.4g}, but {} still has `{}`{}.",
                      original, predicted_value, unchanged->file, unchanged->text,
                      literal_script ? fmt::format("; the number is typed in {}", *literal_script) : ""),
          predicted_value};
}

// Returns why an unchanged result does not prove hard-coding, or nullopt if it does.
std::optional<std::string> Reruns::find_inconclusive_reason(const TracedClaim& traced,
                                                            const RunOutput& canary) const {
  if (has_matching_model(traced, canary.captures))
    return "the change did not reach the model, whose rows come from a library, a stored file or other "
           "columns";
  const CodeFacts& facts = plan_.claims.at(traced.recomputed.id);
  const auto describe_inputs = [&](std::span<const std::string> changed_files) -> std::optional<std::string> {
    const auto inputs = list_other_inputs(plan_, changed_files);
    if (inputs.empty()) return std::nullopt;
    return fmt::format("the result did not move, and the run reads {}, which may hold it",
                       format_truncated_list(inputs, 3));
  };
  if (has_model_evidence(traced, first_.captures))
    return facts.literal_script ? std::nullopt : describe_inputs(canary_files_);

  // No model shows that the change reached the computation, so the number must be unchanged after a change
  // to every input.
  const Model& model = traced.claim.model;
  if (std::ranges::contains(first_.run.written_files, model.data, &WrittenFile::path))
    return fmt::format("the run writes {} anew, which undoes the change", model.data);
  if (auto reason = describe_inputs(all_columns_files_)) return reason;
  if (!has_read_data(first_.run, model, source_) && facts.names_outcome)
    return fmt::format("the run never reads {}, and may take the same variables from a library", model.data);
  if (!plan_.inputs.empty() && !is_comparable(all_columns_))
    return "the run did not finish with every column changed";
  return std::nullopt;
}

}  // namespace referee::audit
