#include "audit/canary/model_changes.hpp"

#include <algorithm>
#include <cmath>

#include "audit/tracing/provenance.hpp"

namespace referee::audit {
namespace {

Captures load_captures(provenance::Packet& packet, RunFiles files) {
  return packet.contains(files.get_models_path()) ? packet.load<Captures>(files.get_models_path())
                                                  : Captures();
}

// A cache in a text format stores fewer digits than the computation that wrote it.
bool has_same_estimates(const CapturedModel& left, const CapturedModel& right) {
  return std::ranges::equal(left.estimate, right.estimate, [](const auto& a, const auto& b) {
    return a && b ? std::abs(*a - *b) <= 1e-6 * std::abs(*a) : a == b;
  });
}

// Returns nullopt if `rerun` has no model with the call of `model`.
std::optional<bool> has_changed_estimates(const CapturedModel& model, const Captures& rerun) {
  std::optional<bool> has_changed;
  for (const CapturedModel& candidate : rerun.models) {
    if (candidate.call != model.call) continue;
    if (has_same_estimates(model, candidate)) return false;
    has_changed = true;
  }
  return has_changed;
}

}  // namespace

ModelChanges::ModelChanges(provenance::Packet& packet, const Captures& first)
    : first_(first), plan_(packet.load<CanaryPlan>()), canary_(load_captures(packet, kCanaryRun)) {}

void ModelChanges::load_later_runs(provenance::Packet& packet) {
  reseeded_ = load_captures(packet, kReseededRun);
  fresh_ = load_captures(packet, kFreshRun);
}

const CapturedModel* ModelChanges::find_model(const TracedClaim& traced) const {
  if (!traced.inference) return find_matching_model(traced, first_);
  const std::size_t index = traced.inference->model_index.value_or(SIZE_MAX);
  return index < first_.models.size() ? &first_.models[index] : nullptr;
}

bool ModelChanges::ignores_outcome_column(const TracedClaim& traced) const {
  const CapturedModel* model = traced.inference && plan_.sets_seed == true ? find_model(traced) : nullptr;
  return model != nullptr && !model->variables.empty() &&
         std::ranges::contains(plan_.changes, model->variables[0], &DataChange::column) &&
         has_changed_estimates(*model, canary_) == false;
}

std::optional<std::string> ModelChanges::find_simulated_outcome(const TracedClaim& traced) const {
  if (reseeded_.models.empty() || !ignores_outcome_column(traced)) return std::nullopt;
  const CapturedModel& model = *find_model(traced);
  return has_changed_estimates(model, reseeded_) == true ? std::optional(model.variables[0]) : std::nullopt;
}

std::vector<std::string> ModelChanges::list_stale_caches(const TracedClaim& traced) const {
  const CapturedModel* model = fresh_.models.empty() ? nullptr : find_model(traced);
  if (model == nullptr || has_changed_estimates(*model, fresh_) != true) return {};
  return plan_.caches;
}

}  // namespace referee::audit
