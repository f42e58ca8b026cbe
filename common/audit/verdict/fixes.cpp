#include "audit/verdict/fixes.hpp"

#include <algorithm>
#include <set>

#include "audit/verdict/action_builder.hpp"
#include "audit/verdict/claim_names.hpp"
#include "audit/verdict/decide.hpp"
#include "audit/verdict/number_fixes.hpp"
#include "audit/verdict/run_fixes.hpp"
#include "core/base/text.hpp"

namespace referee::audit {
namespace {

bool has_canary_outcome(const JudgedClaim& claim, CanaryResult::Outcome outcome) {
  return claim.canary && claim.canary->outcome == outcome;
}

CaptureComparison compare_with_capture(const JudgedClaim& claim, const Inference& inference) {
  return inference.compare_with_capture(claim.reported, claim.conventions.contains("transform"));
}

// Whether the claim is unverifiable for a cause that the author can remove and that no other fix covers.
bool is_actionable(const JudgedClaim& claim) {
  if (claim.verdict != Verdict::unverifiable || claim.reported.empty() ||
      claim.reason == ReasonCode::stale_cache || claim.reason == ReasonCode::simulated_outcome ||
      has_canary_outcome(claim, CanaryResult::Outcome::nondeterministic) ||
      has_canary_outcome(claim, CanaryResult::Outcome::seed_dependent))
    return false;
  return !claim.inferred ||
         !is_unsupported_computation(*claim.inferred, compare_with_capture(claim, *claim.inferred),
                                     claim.mismatched);
}

bool conflicts_with_capture(const JudgedClaim& claim) {
  if (!claim.inferred) return false;
  const Inference& inference = *claim.inferred;
  return claim.reason == ReasonCode::label_conflict ||
         (inference.label_conflict && claim.mismatched.empty()) ||
         (inference.unsupported_errors_source && !claim.mismatched.empty()) ||
         ((inference.problem || inference.unsupported_errors_source) &&
          !compare_with_capture(claim, inference).differing.empty());
}

void add_paper_actions(const Ledger& ledger, std::vector<Action>& actions) {
  if (ledger.source.claims && ledger.source.are_claims_outdated == true)
    actions.push_back(
        {.subject = ActionSubject::package,
         .text = fmt::format("Replace or remove {}, which is out of date: it was inferred from another "
                             "version of the paper.",
                             ledger.source.claims->name)});
  if (!ledger.paper) return;
  std::vector<std::string> inconsistent;
  for (const auto& result : ledger.paper->results) {
    if (result.consistent == false)
      inconsistent.push_back(
          fmt::format("`{}` ({})", result.format_as_printed(), result.location.describe()));
  }
  if (!inconsistent.empty())
    actions.push_back({.subject = ActionSubject::paper,
                       .text = fmt::format("Correct the statistics that contradict themselves: {}.",
                                           format_truncated_list(inconsistent, 4))});
  if (const auto& reason = ledger.paper->summary.unreadable_reason)
    actions.push_back({.subject = ActionSubject::audit,
                       .text = fmt::format("Give a paper that can be read: {}.", *reason)});
}

// Returns an action if the claims are inferred and the paper seems unrelated to the package.
std::optional<Action> check_paper_identity(const Ledger& ledger) {
  if (!ledger.paper || ledger.paper->summary.unreadable_reason || !ledger.coverage || !ledger.run ||
      std::ranges::any_of(ledger.claims, is_declared))
    return std::nullopt;
  const std::string& name = ledger.paper->summary.name;
  const std::uint64_t result_count = count_result_coverage(ledger.numbers).total;
  if (result_count == 0 && ledger.paper->results.empty())
    return Action{.subject = ActionSubject::audit,
                  .text = fmt::format("Check that `{}` is the paper: referee found no result in it.", name)};
  const auto has_counterpart = [](const JudgedNumber& number) {
    return number.is_result() && (number.status != NumberStatus::unchecked || number.source);
  };
  if (result_count == 0 || !ledger.run->is_complete() || std::ranges::any_of(ledger.numbers, has_counterpart))
    return std::nullopt;
  return Action{
      .subject = ActionSubject::audit,
      .text = fmt::format("Check that `{}` is this package's paper: none of its {} corresponds to anything "
                          "that the run computed.",
                          name, format_count(result_count, "number"))};
}

bool is_typed_result(const JudgedClaim& claim) {
  return has_canary_outcome(claim, CanaryResult::Outcome::hard_coded) ||
         (claim.canary && claim.canary->stale_output_file);
}

// Appends the actions for results that are wrong or that the code does not compute.
void add_failure_actions(const Ledger& ledger, const ActionBuilder& builder, std::vector<Action>& actions) {
  using enum ActionLevel;
  builder.apply_rule({required, ActionSubject::code,
                      "Compute these from the data, in place of the typed numbers", is_typed_result},
                     actions);
  actions.append_range(list_mismatch_actions(ledger, [](const JudgedClaim& claim) {
    return is_declared(claim) || has_canary_outcome(claim, CanaryResult::Outcome::hard_coded);
  }));
  std::set<std::string> contradicted_ids;
  for (const JudgedNumber& number : ledger.numbers) {
    if (number.is_result() && number.status == NumberStatus::contradicted && number.claim_id)
      contradicted_ids.insert(*number.claim_id);
  }
  const auto is_unlisted_failure = [&](const JudgedClaim& claim) {
    return claim.verdict == Verdict::failed &&
           !has_canary_outcome(claim, CanaryResult::Outcome::hard_coded) &&
           (is_declared(claim) || !contradicted_ids.contains(claim.id));
  };
  builder.apply_rule(
      {required, ActionSubject::paper, "Correct these in the paper, or in the code", is_unlisted_failure},
      actions);
  builder.apply_rule({required,
                      ActionSubject::code,
                      "Remove the stale intermediate files that these come from, and update the paper",
                      [](const JudgedClaim& claim) { return claim.reason == ReasonCode::stale_cache; },
                      {ReasonCode::stale_cache}},
                     actions);
  builder.apply_rule(
      {required, ActionSubject::code, "Check whether these are meant to come from simulated data",
       [](const JudgedClaim& claim) { return claim.reason == ReasonCode::simulated_outcome; }},
      actions);
  actions.append_range(list_stale_number_actions(ledger));
}

void add_randomness_actions(const ActionBuilder& builder, std::vector<Action>& actions) {
  using enum CanaryResult::Outcome;
  builder.apply_rule({ActionLevel::required,
                      ActionSubject::code,
                      "Set a seed, so that these are the same in every run",
                      [](const JudgedClaim& claim) { return has_canary_outcome(claim, nondeterministic); },
                      {ReasonCode::nondeterministic}},
                     actions);
  builder.apply_rule({ActionLevel::suggested,
                      ActionSubject::code,
                      "Pin the versions of the libraries that gave these, which depend on random numbers",
                      [](const JudgedClaim& claim) { return has_canary_outcome(claim, seed_dependent); },
                      {ReasonCode::seed_dependent}},
                     actions);
}

// Appends the actions for the results that a complete run leaves unchecked.
void add_unchecked_actions(const Ledger& ledger, const ActionBuilder& builder, std::vector<Action>& actions) {
  using enum ActionLevel;
  builder.apply_rule(
      {required,
       ActionSubject::paper,
       "Check these in the paper, since the run's model does not bear them out",
       [](const JudgedClaim& claim) { return is_actionable(claim) && conflicts_with_capture(claim); },
       {ReasonCode::label_conflict, ReasonCode::wrong_stars}},
      actions);
  builder.apply_rule(
      {required, ActionSubject::package, "Make these checkable, as each one's note in the report says",
       [](const JudgedClaim& claim) { return is_actionable(claim) && !claim.inferred; }},
      actions);
  actions.append_range(list_exhibit_actions(ledger));
  builder.apply_rule(
      {suggested, ActionSubject::audit,
       "referee could not check these unaided; declare in a claims.yaml those whose method it has",
       [](const JudgedClaim& claim) {
         return is_actionable(claim) && claim.inferred && !conflicts_with_capture(claim);
       }},
      actions);
  builder.apply_rule({suggested, ActionSubject::audit,
                      "Check these numbers by other means, or declare in a claims.yaml the results that the "
                      "audit is to cover",
                      [](const JudgedClaim& claim) { return claim.reason == ReasonCode::unchecked_numbers; }},
                     actions);
}

// Returns the actions that follow from the run and the results, the most urgent first.
std::vector<Action> list_result_actions(const Ledger& ledger) {
  const ActionBuilder builder(ledger);
  std::vector<Action> actions;
  if (ledger.run) actions = list_run_failure_actions(*ledger.run);
  const auto identity_action = check_paper_identity(ledger);
  if (identity_action) actions.push_back(*identity_action);
  add_failure_actions(ledger, builder, actions);
  add_paper_actions(ledger, actions);
  if (ledger.run) actions.append_range(list_repair_actions(*ledger.run));
  add_randomness_actions(builder, actions);
  // Otherwise the first action covers the unverifiable claims.
  if (!identity_action && (!ledger.run || ledger.run->is_complete()))
    add_unchecked_actions(ledger, builder, actions);
  builder.apply_rule({ActionLevel::suggested, ActionSubject::audit, "Give a paper that can be read in full",
                      [](const JudgedClaim& claim) { return claim.reason == ReasonCode::paper_partly_read; }},
                     actions);
  if (ledger.run && !ledger.paper && !ledger.source.claims)
    actions.push_back(
        {.subject = ActionSubject::audit,
         .text = "Give the paper too (`--paper` on the command line), so that its numbers can be checked."});
  builder.apply_rule({ActionLevel::suggested, ActionSubject::paper, "Tell readers that one row decides these",
                      [](const JudgedClaim& claim) { return claim.verdict == Verdict::fragile; }},
                     actions);
  return actions;
}

}  // namespace

void add_actions(Ledger& ledger) {
  ledger.actions = {list_result_actions(ledger)};
  ledger.fixes.clear();
  for (const Action& action : ledger.actions) ledger.fixes.push_back(action.text);
  for (const PackageCheck& check : ledger.package_checks) {
    if (check.action) ledger.actions.push_back(*check.action);
  }
  std::ranges::stable_sort(ledger.actions, {}, &Action::level);
}

}  // namespace referee::audit
