// Interprets the runs after the first: unchanged, with other seeds, with the canary's changes, and with every
// column changed. The results are evidence; no verdict is assigned here.
#pragma once

#include "audit/schema/canary.hpp"
#include "audit/schema/verdict.hpp"
#include "audit/tracing/run_output.hpp"
#include "audit/tracing/traced_claim.hpp"

namespace referee::audit {

// A claim's state after the first run. The reruns were planned from it, so it selects the tests that apply.
struct FirstRunResult {
  Verdict verdict = Verdict::unverifiable;
  std::vector<paper::Field> mismatched;
  bool is_output_only = false;  // the run prints the number, and referee could not recompute it
};

class Reruns {
 public:
  // `packet` must contain a canary plan. `first` and `source` must outlive this object.
  Reruns(provenance::Packet& packet, RunOutput& first, const Inventory& source);

  // Separate from the constructor, because the stage that plans this run must not list it as an input.
  void load_all_columns_run(provenance::Packet& packet);

  // Returns nullopt if the plan omits the claim and no rerun shows it to depend on random numbers.
  std::optional<CanaryResult> test_claim(const TracedClaim& traced, const FirstRunResult& first_result);

  // Whether the claim passed, and neither a captured model nor the canary shows that the run computed it.
  bool needs_all_columns_run(const TracedClaim& traced, const FirstRunResult& first_result);

  [[nodiscard]] const CanaryPlan& get_plan() const { return plan_; }
  // Returns null if there was no such run, or if it changed no data.
  [[nodiscard]] const RunOutput* get_all_columns_run() const {
    return all_columns_ ? &*all_columns_ : nullptr;
  }
  // Empty if there was no canary run.
  [[nodiscard]] std::string_view get_canary_stdout() const;
  // Returns the recomputation from the canary's data, or null if there is none.
  [[nodiscard]] const Recomputation* find_prediction(const std::string& claim_id) const;

 private:
  std::optional<CanaryResult> test_determinism(const TracedClaim& traced, const FirstRunResult& first_result);
  CanaryResult test_changed_data(const TracedClaim& traced, const FirstRunResult& first_result);
  CanaryResult test_read_changes(const TracedClaim& traced, RunOutput& canary);
  CanaryResult compare_with_prediction(const TracedClaim& traced, const FirstRunResult& first_result,
                                       RunOutput& canary, double original,
                                       std::span<const NumberQuery> predicted);
  [[nodiscard]] bool depends_on_seed(const TracedClaim& traced, const FirstRunResult& first_result) const;
  [[nodiscard]] bool is_comparable(const std::optional<RunOutput>& rerun) const;
  [[nodiscard]] std::optional<std::string> find_inconclusive_reason(const TracedClaim& traced,
                                                                    const RunOutput& canary) const;

  RunOutput& first_;
  const Inventory& source_;
  CanaryPlan plan_;
  std::optional<RunOutput> repeat_;
  std::optional<RunOutput> reseeded_;
  std::optional<RunOutput> canary_;
  std::optional<RunOutput> all_columns_;
  std::vector<std::string> canary_files_;       // changed for the canary run
  std::vector<std::string> all_columns_files_;  // changed for the all-columns run
  std::map<std::string, Recomputation> predictions_;
};

}  // namespace referee::audit
