#include "audit/verdict/judge.hpp"

#include <algorithm>

#include "audit/verdict/decide.hpp"
#include "audit/verdict/explain.hpp"
#include "audit/verdict/explain_numbers.hpp"

namespace referee::audit {

JudgedClaim judge_claim(const Evidence& evidence) {
  const Decision decision = decide_verdict(evidence);
  const Claim& claim = evidence.claim;
  const Recomputation& recomputed = evidence.recomputed;
  return {.id = recomputed.id,
          .verdict = decision.verdict,
          .reason = decision.reason,
          .basis = evidence.get_basis(),
          .explanation = explain_reason(decision.reason, evidence),
          .line = claim.line,
          .location = claim.location,
          .quote = claim.quote,
          .model = claim.model,
          .term = claim.term,
          .vcov = claim.vcov,
          .rounding = claim.rounding,
          .conventions = claim.conventions.list_non_default(),
          .reported = claim.reported,
          .comparisons = evidence.comparison.fields,
          .mismatched = evidence.comparison.mismatched,
          .would_match_with = list_suggested_conventions(evidence),
          .recomputed = recomputed.values,
          .robustness = recomputed.robustness,
          .rows = recomputed.rows,
          .output_match = evidence.run ? evidence.run->output_match : std::nullopt,
          .anchor = evidence.anchor,
          .inferred = evidence.inference,
          .canary = evidence.canary};
}

JudgedClaim judge_claim(const NumberGroup& group) {
  const Decision decision = decide_verdict(group);
  JudgedClaim claim{.id = group.id,
                    .verdict = decision.verdict,
                    .reason = decision.reason,
                    .explanation = explain_reason(decision.reason, group),
                    .location = group.location,
                    .model = {.data = RelativePath("-")}};
  if (!group.numbers.empty())
    claim.anchor = {.status = paper::Anchor::Status::anchored, .location = group.numbers[0]->location.source};
  if (decision.verdict == Verdict::unverifiable) return claim;
  const auto is_from_fit = [](const JudgedNumber* number) { return number->source && number->source->fit; };
  claim.basis = std::ranges::all_of(group.numbers, is_from_fit) ? Basis::captured : Basis::output;
  if (group.has_moved)
    claim.canary = {CanaryResult::Outcome::moved, "With the data changed, the run's values moved."};
  return claim;
}

}  // namespace referee::audit
