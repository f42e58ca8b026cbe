// Compares a claim's captured model with the same model in the reruns that keep the data's values.
#pragma once

#include "audit/schema/canary.hpp"
#include "audit/tracing/run_output.hpp"
#include "audit/tracing/traced_claim.hpp"

namespace referee::audit {

class ModelChanges {
 public:
  // `packet` must contain a canary plan. `first` must outlive this object.
  ModelChanges(provenance::Packet& packet, const Captures& first);

  // Separate from the constructor, because the stage that plans these runs must not list them as inputs.
  void load_later_runs(provenance::Packet& packet);

  // Whether the canary changed the column of the model's outcome, and the model's estimates stayed the same.
  [[nodiscard]] bool ignores_outcome_column(const TracedClaim& traced) const;
  // Returns the name of the model's outcome if that follows the random seed in place of its data column.
  [[nodiscard]] std::optional<std::string> find_simulated_outcome(const TracedClaim& traced) const;
  // Returns the caches without which the run fits the model with other estimates, or else an empty list.
  [[nodiscard]] std::vector<std::string> list_stale_caches(const TracedClaim& traced) const;

 private:
  [[nodiscard]] const CapturedModel* find_model(const TracedClaim& traced) const;

  const Captures& first_;
  CanaryPlan plan_;
  Captures canary_, reseeded_, fresh_;
};

}  // namespace referee::audit
