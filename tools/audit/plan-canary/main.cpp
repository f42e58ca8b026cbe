#include <algorithm>
#include <ranges>

#include "audit/canary/model_changes.hpp"
#include "audit/schema/request.hpp"
#include "audit/verdict/collect_evidence.hpp"
#include "planner.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "plan-canary",
    .summary =
        "Change the data that reach the models, in a copy. Print the further runs that are needed, one a "
        "line: `repeat`, `reseeded`, `canary`.",
    .example = "referee plan-canary --packet .referee/ID",
    .options = {provenance::kPacketOption,
                {"--step", "NAME",
                 "`all-columns`: after those runs, print those that are still needed: `reseeded`, `fresh`, "
                 "or `all-columns` with every column changed"}},
};

// Whether the claim passes, or has an estimate that only the run's output supports.
bool needs_canary(const Evidence& evidence, Verdict verdict) {
  if (!evidence.run) return false;
  return is_passing(verdict) ||
         (verdict == Verdict::unverifiable && evidence.run->output_match && evidence.run->is_complete &&
          evidence.inference &&
          (std::ranges::contains(evidence.comparison.mismatched, paper::Field::estimate) ||
           evidence.inference->unsupported_errors_source));
}

std::vector<AlignedNumber> load_aligned_numbers(provenance::Stage& stage) {
  return stage.contains(AlignedNumbers::kFile) ? stage.load<AlignedNumbers>().numbers
                                               : std::vector<AlignedNumber>();
}

// Returns the names of the runs that are needed.
std::vector<std::string_view> plan_reruns(provenance::Stage& stage) {
  RunOutput first(stage, kFirstRun);
  if (!first.run.was_started() || stage.load<AuditRequest>().skips_canary) return {};
  CanaryPlanner planner(stage, first);
  bool needs_repeat = false;
  bool needs_other_seeds = std::ranges::any_of(load_aligned_numbers(stage), [&](const AlignedNumber& number) {
    return number.is_difference() ||
           (number.reason == ReasonCode::probably_stale && planner.may_draw_random_numbers());
  });
  for (const Evidence& evidence : collect_evidence(stage, &first)) {
    const FirstRunResult result = get_first_run_result(evidence);
    // Without random draws, the alignment decides an inferred claim that referee cannot recompute.
    const bool is_aligned = evidence.inference && first.run.has_unseeded_draws == false;
    needs_repeat = needs_repeat || (result.is_output_only && !is_aligned && first.run.is_complete());
    needs_other_seeds = needs_other_seeds || (evidence.inference && result.verdict == Verdict::failed);
    if (needs_canary(evidence, result.verdict)) planner.add_claim(evidence);
  }
  std::vector<std::string_view> names;
  if (needs_repeat) names.push_back(kRepeatRun.name);
  if (needs_other_seeds) names.push_back(kReseededRun.name);
  if (planner.publish_plan()) names.push_back(kCanaryRun.name);
  return names;
}

// Whether a number matches only an output, and the canary did not show that output to follow the data.
bool has_unconfirmed_output(provenance::Stage& stage, std::span<const AlignedNumber> aligned) {
  const std::string path = SourceChanges::get_path(kCanaryRun.name);
  auto changes = stage.contains(path) ? stage.load<SourceChanges>(path).changes : std::vector<SourceChange>();
  changes.resize(aligned.size());
  for (const auto& [number, change] : std::views::zip(aligned, changes)) {
    if (number.is_match() && !number.is_from_model && change != SourceChange::moved) return true;
  }
  return false;
}

// Returns the names of the runs that are needed after those of plan_reruns().
std::vector<std::string_view> plan_later_reruns(provenance::Stage& stage) {
  RunOutput first(stage, kFirstRun);
  const auto claims = collect_evidence(stage, &first);
  if (!stage.contains(CanaryPlan::kFile)) return {};
  const Tree source = stage.open_tree("source");
  Reruns reruns(stage, first, source.get_inventory());
  const ModelChanges model_changes(stage, first.captures);
  const std::vector<AlignedNumber> aligned = load_aligned_numbers(stage);
  std::vector<TracedClaim> unconfirmed;
  bool has_match = std::ranges::any_of(aligned, &AlignedNumber::is_match);
  bool needs_other_seeds = false;
  for (const Evidence& evidence : claims) {
    const FirstRunResult result = get_first_run_result(evidence);
    if (reruns.needs_all_columns_run(evidence, result)) unconfirmed.push_back(evidence);
    if (!is_passing(result.verdict)) continue;
    has_match = true;
    needs_other_seeds = needs_other_seeds || model_changes.ignores_outcome_column(evidence);
  }
  std::vector<std::string_view> names;
  if (needs_other_seeds && !stage.contains(kReseededRun.get_record_path()))
    names.push_back(kReseededRun.name);
  if (has_match && !reruns.get_plan().caches.empty()) names.push_back(kFreshRun.name);
  // Undeclared numbers affect no verdict, so they do not justify another run.
  const bool changes_every_input = stage.contains(Matches::kFile) && has_unconfirmed_output(stage, aligned);
  if ((changes_every_input || !unconfirmed.empty()) &&
      CanaryPlanner(stage, first).publish_all_columns(unconfirmed, changes_every_input))
    names.push_back(kAllColumnsRun.name);
  return names;
}

ExitCode run(const Args& args) {
  const std::string step = args.get_choice("--step", {std::string(kAllColumnsRun.name)}, "");
  provenance::Stage stage(args, step.empty() ? std::nullopt : std::optional(SafeName(step)));
  const auto run_names = step.empty() ? plan_reruns(stage) : plan_later_reruns(stage);
  stage.commit();
  for (const std::string_view name : run_names) print(fmt::format("{}\n", name));
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
