#include "audit/recompute/recompute.hpp"

#include <algorithm>
#include <ranges>

#include "audit/recompute/data_finder.hpp"
#include "audit/schema/canary.hpp"
#include "audit/schema/run.hpp"
#include "audit/tracing/traced_claim.hpp"
#include "core/base/text.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "recompute",
    .summary = "Fit each claim's model to the admitted data, and leave out each row in turn.",
    .example = "referee recompute --packet .referee/ID",
    .options = {provenance::kPacketOption,
                {"--step", "canary", "Only predict each result on the canary's changed data"}},
};

// Stores each claim's values on the canary's changed data.
ExitCode predict_canary_results(const Args& args) {
  provenance::Stage stage(args, SafeName(kCanaryRun.name));
  stage.save(recompute_claims(load_claims(stage).claims, make_data_finder(stage, kCanaryRun),
                              RecomputeDepth::values_only)
                 .first,
             CanaryPlan::kPredictionFile);
  stage.commit();
  return ExitCode::ok;
}

// The hooks store a model's rows under fixed column names. Replaces those in each plot by the author's names.
void name_plot_axes(provenance::Packet& packet, const Matches& matches, Plots& plots) {
  if (matches.inferences.empty() || plots.claims.empty()) return;
  const auto captures = packet.load<Captures>(kFirstRun.get_models_path());
  for (const auto& [claim, inference] : std::views::zip(matches.claims, matches.inferences)) {
    const auto plot = plots.claims.find(claim.id);
    const std::size_t model_index = inference.model_index.value_or(SIZE_MAX);
    if (plot == plots.claims.end() || model_index >= captures.models.size()) continue;
    const CapturedModel& model = captures.models[model_index];
    if (model.variables.empty()) continue;
    std::string& label = plot->second.y.label;
    label = replace_all(replace_all(label, "`(outcome)`", "(outcome)"), "(outcome)", model.variables[0]);
    // In a test's call, the first variable is the outcome only on the left of a formula.
    if (label == "value" && model.call.contains(model.variables[0] + " ~")) label = model.variables[0];
  }
}

ExitCode run(const Args& args) {
  if (!args.get_choice("--step", {"canary"}, "").empty()) return predict_canary_results(args);
  provenance::Stage stage(args);
  stage.open_tree("source");
  const Matches matches = load_claims(stage);
  auto [recomputed, plots] = recompute_claims(matches.claims, make_data_finder(stage, kFirstRun));
  name_plot_axes(stage, matches, plots);

  const auto recomputed_count = static_cast<std::size_t>(
      std::ranges::count_if(recomputed.results, [](const auto& result) { return !result.problem; }));
  stage.log_event(
      fmt::format("Recomputed {} of {}", recomputed_count, format_count(recomputed.results.size(), "claim")),
      "",
      recomputed_count == recomputed.results.size() ? provenance::EventStatus::done
                                                    : provenance::EventStatus::warning);
  stage.save(recomputed);
  stage.write_file(Plots::kFile, write_json(to_json(plots), JsonLayout::tree));
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
