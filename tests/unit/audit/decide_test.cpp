#include "audit/verdict/decide.hpp"
#include "../support.hpp"

#include <set>

#include "audit/verdict/compare.hpp"
#include "audit/verdict/judge.hpp"

namespace referee::audit {
namespace {

using enum ReasonCode;
using enum Verdict;
using testing::EndsWith;
using testing::IsEmpty;
using testing::Not;
using Outcome = CanaryResult::Outcome;

RunEvidence make_complete_run() {
  return {.was_started = true, .is_finished = true, .is_complete = true, .output_match = OutputMatch{}};
}

// Evidence without optional parts, so that a test can change any fact directly. It starts as a declared claim
// that is reproduced.
struct Scenario {
  Claim claim{
      .id = "c", .model = {.data = RelativePath("data.csv")}, .reported = {{"estimate", "2.5"}, {"n", "10"}}};
  Recomputation recomputed;
  RunEvidence run = make_complete_run();
  Inference inference{.model_index = 0};
  CaptureEvidence capture{.is_refit = true};
  bool is_inferred = false;
  Evidence other;  // the reruns' evidence and the anchor

  Scenario() {
    recomputed.values[paper::Field::estimate] = 2.51;
    recomputed.values[paper::Field::n] = 10;
  }

  Scenario& set_inferred() {
    is_inferred = true;
    claim.model.data = RelativePath("run/captured/1/rows.csv");
    return *this;
  }
  Scenario& set_mismatch() {
    claim.reported["estimate"] = "2.9";
    return *this;
  }
  Scenario& set_unfinished() {
    run.is_finished = run.is_complete = false;
    return *this;
  }
  Scenario& set_canary(Outcome outcome, std::optional<double> predicted = {}) {
    other.canary = {outcome, "Canary.", predicted};
    return *this;
  }
  Scenario& add_alternative(const std::string& declaration, double estimate) {
    StatisticValues statistics{.values = recomputed.values};
    statistics.values[paper::Field::estimate] = estimate;
    recomputed.alternatives.push_back({declaration, statistics});
    return *this;
  }

  [[nodiscard]] Evidence to_evidence() const {
    Evidence evidence = other;
    evidence.claim = claim;
    evidence.recomputed = recomputed;
    evidence.comparison = compare_printed_numbers(claim, recomputed);
    evidence.run = run;
    if (is_inferred) {
      evidence.inference = inference;
      evidence.capture = capture;
    }
    return evidence;
  }
  [[nodiscard]] ReasonCode decide_reason() const { return decide_verdict(to_evidence()).reason; }
  [[nodiscard]] JudgedClaim to_judged_claim() const { return judge_claim(to_evidence()); }
};

paper::Anchor make_unanchored(paper::Field field) {
  return {.status = paper::Anchor::Status::unanchored, .explanation = "Not printed.", .not_printed = {field}};
}

struct ReasonCase {
  ReasonCode reason;
  Verdict verdict;
  std::string_view explanation;  // a substring
  void (*change)(Scenario&);
};

constexpr auto kReasonCases = std::to_array<ReasonCase>({
    {match, reproduced, "no single row changes the result.", [](Scenario&) {}},
    {influential_row, fragile, "without row 3 of data.csv the term cannot be estimated.",
     [](Scenario& scenario) {
       scenario.recomputed.robustness.influential_row = {.kind = InfluentialObservation::Kind::inestimable,
                                                         .row = 3};
     }},
    {mismatch, failed, "printed as 2.9 but recomputes to 2.510.",
     [](Scenario& scenario) { scenario.set_mismatch(); }},
    {no_matching_model, unverifiable, "No model. The run prints this number",
     [](Scenario& scenario) { scenario.set_inferred().inference = {.problem = "No model."}; }},
    {unsupported_model, unverifiable, "It is lmer. The paper has the run's own estimate.",
     [](Scenario& scenario) {
       scenario.set_inferred().inference.problem = "It is lmer.";
       scenario.capture.comparison.agreeing = {paper::Field::estimate};
     }},
    {not_recomputed, unverifiable, "No data.",
     [](Scenario& scenario) { scenario.recomputed.problem = "No data."; }},
    {no_printed_number, unverifiable, "No printed number is declared.",
     [](Scenario& scenario) { scenario.claim.reported.clear(); }},
    {unsupported_errors, unverifiable, "referee's estimate agrees with the run's.",
     [](Scenario& scenario) { scenario.set_inferred().inference.unsupported_errors_source = "vcovHAC"; }},
    {unresolved_comparison, unverifiable, "printed as 54, but this fit has none.",
     [](Scenario& scenario) { scenario.claim.reported["df"] = "54"; }},
    {programs_differ, unverifiable, "2.510. Programs differ.",
     [](Scenario& scenario) { scenario.set_mismatch().recomputed.caveat = "Programs differ."; }},
    {paper_matches_capture, unverifiable, "The paper agrees with the author's run",
     [](Scenario& scenario) { scenario.set_inferred().set_mismatch().capture.matches_paper = true; }},
    {incomplete_capture, unverifiable, "not wholly captured",
     [](Scenario& scenario) { scenario.set_inferred().set_mismatch().capture.is_refit = false; }},
    {printed_by_run, unverifiable, "the run prints 2.9 too (stdout, line 4)",
     [](Scenario& scenario) {
       scenario.set_inferred().set_mismatch().capture.printed_by_run =
           PrintedByRun{{.field = paper::Field::estimate, .text = "2.9"}, {.file = "stdout", .line = 4}};
     }},
    {unknown_specification, unverifiable, "2.510. Unknown.",
     [](Scenario& scenario) {
       scenario.set_inferred().set_mismatch().inference.unverifiable_reason = "Unknown.";
     }},
    {possible_convention, unverifiable, "declare it on the claim. Nothing else in the paper",
     [](Scenario& scenario) { scenario.set_inferred().set_mismatch().add_alternative("`scale: 10`", 2.9); }},
    {ambiguous_count, unverifiable, "The count may be of something else",
     [](Scenario& scenario) {
       scenario.set_inferred().inference.is_single_cell = true;
       scenario.claim.reported["n"] = "11";
     }},
    {ocr_mismatch, unverifiable, "may have been misread",
     [](Scenario& scenario) { scenario.set_inferred().set_mismatch().other.is_ocr = true; }},
    {other_source, unverifiable, "something else that the run computed",
     [](Scenario& scenario) {
       scenario.set_inferred().set_mismatch().other.aligned_numbers[paper::Field::estimate] = {
           .reason = probably_stale};
     }},
    {stale_cache, unverifiable, "The run reads clean.rds, which",
     [](Scenario& scenario) { scenario.other.stale_caches = {"clean.rds"}; }},
    {simulated_outcome, unverifiable, "column `wage`",
     [](Scenario& scenario) { scenario.set_inferred().other.simulated_outcome = "wage"; }},
    {mismatch_in_incomplete_run, unverifiable, "2.510. But not all of the code ran",
     [](Scenario& scenario) { scenario.set_inferred().set_mismatch().set_unfinished(); }},
    {substitute_file, unverifiable, "the package has no `a.csv`, and `b.csv`",
     [](Scenario& scenario) {
       scenario.set_inferred().set_mismatch().run.substitute_file = Alias{"a.csv", "b.csv"};
     }},
    {code_not_run, unverifiable, "the code was not run.", [](Scenario& scenario) { scenario.run = {}; }},
    {not_in_partial_output, unverifiable, "the code did not confirm it",
     [](Scenario& scenario) { scenario.set_unfinished().run.output_match.reset(); }},
    {not_in_output, unverifiable, "neither the run's output",
     [](Scenario& scenario) { scenario.run.output_match.reset(); }},
    {label_conflict, unverifiable, "those of the run's model. But swapped.",
     [](Scenario& scenario) { scenario.set_inferred().inference.label_conflict = "But swapped."; }},
    {data_not_read, unverifiable, "the run never reads data.csv",
     [](Scenario& scenario) { scenario.other.provenance = ProvenanceEvidence{}; }},
    {typed_in_script, unverifiable, "the estimate is typed in fit.R. Canary.",
     [](Scenario& scenario) {
       scenario.set_canary(Outcome::does_not_apply).other.provenance = {.has_read_data = true,
                                                                        .literal_script = "fit.R"};
     }},
    {possibly_stored, unverifiable, "may have read it from fit.rds. Canary.",
     [](Scenario& scenario) {
       scenario.set_canary(Outcome::does_not_apply).other.provenance = {.has_read_data = true,
                                                                        .other_inputs = {"fit.rds"}};
     }},
    {computation_not_shown, unverifiable, "nothing shows that the run computed it. Canary.",
     [](Scenario& scenario) {
       scenario.set_canary(Outcome::does_not_apply, 3).other.provenance = {.has_read_data = true};
     }},
    {not_in_paper, unverifiable, "match the data. Not printed. Copy each number",
     [](Scenario& scenario) { scenario.other.anchor = make_unanchored(paper::Field::estimate); }},
    {upstream_failure, unverifiable, "matches. But its model read an object or a file",
     [](Scenario& scenario) { scenario.set_unfinished().run.upstream_failure = "fit.R, line 2"; }},
    {nondeterministic, unverifiable, "No data. Canary.",
     [](Scenario&
            scenario) { scenario.set_canary(Outcome::nondeterministic).recomputed.problem = "No data."; }},
    {seed_dependent, unverifiable, "does not give it either. Canary.",
     [](Scenario& scenario) { scenario.set_inferred().set_mismatch().set_canary(Outcome::seed_dependent); }},
    {hard_coded, failed, "Canary.", [](Scenario& scenario) { scenario.set_canary(Outcome::hard_coded); }},
    {hard_coded_in_incomplete_run, unverifiable, "Canary.",
     [](Scenario& scenario) { scenario.set_canary(Outcome::hard_coded).set_unfinished(); }},
    {malformed_artifact, unverifiable, "JSON is promised, and the run printed something else.",
     [](Scenario& scenario) { scenario.run.artifact_fault = MalformedArtifact{"JSON is promised"}; }},
    {artifact_mismatch, failed, "The run gives the sample size as 11, but the data give 10.",
     [](Scenario& scenario) { scenario.run.artifact_fault = ArtifactMismatch{paper::Field::n, 11, 10}; }},
    {malformed_canary_artifact, unverifiable, "With the data changed: JSON is promised",
     [](Scenario& scenario) {
       scenario.other.canary_artifact_fault = MalformedArtifact{"JSON is promised"};
     }},
    {canary_artifact_mismatch, failed, "With the data changed: The run gives the sample size as 11",
     [](Scenario& scenario) {
       scenario.other.canary_artifact_fault = ArtifactMismatch{paper::Field::n, 11, 10};
     }},
});

class ReasonTest : public testing::TestWithParam<ReasonCase> {};

TEST_P(ReasonTest, HasItsVerdictAndExplanation) {
  Scenario scenario;
  GetParam().change(scenario);
  EXPECT_EQ(get_enum_name(scenario.decide_reason()), get_enum_name(GetParam().reason));
  EXPECT_EQ(scenario.to_judged_claim().verdict, GetParam().verdict);
  EXPECT_THAT(scenario.to_judged_claim().explanation, HasSubstr(GetParam().explanation));
}

INSTANTIATE_TEST_SUITE_P(DecideVerdict, ReasonTest, testing::ValuesIn(kReasonCases),
                         [](const auto& test) { return std::string(get_enum_name(test.param.reason)); });

TEST(DecideVerdict, HasATestCaseForEveryReasonOfARecomputedClaim) {
  std::set<ReasonCode> tested;
  for (const ReasonCase& test_case : kReasonCases) tested.insert(test_case.reason);
  EXPECT_EQ(tested.size(), static_cast<std::size_t>(match) + 1);
}

TEST(DecideVerdict, NeedsNoRunToVerify) {
  Evidence evidence = Scenario().to_evidence();
  evidence.run.reset();
  EXPECT_EQ(decide_verdict(evidence), (Decision{reproduced, match}));
}

TEST(DecideVerdict, RanksAMismatchAboveMissingOutputAboveAnInfluentialRow) {
  Scenario scenario;
  scenario.recomputed.robustness.influential_row = InfluentialObservation{};
  scenario.run.output_match.reset();
  EXPECT_EQ(scenario.decide_reason(), not_in_output);
  EXPECT_EQ(scenario.set_mismatch().decide_reason(), mismatch);
}

TEST(DecideVerdict, FailsAMismatchWithThePackagesDataEvenIfTheRunIsIncomplete) {
  EXPECT_EQ(Scenario().set_mismatch().set_unfinished().decide_reason(), mismatch);
}

TEST(DecideVerdict, DoesNotFailAMismatchDownstreamOfAFailedStatement) {
  Scenario scenario;
  scenario.set_mismatch().set_unfinished().run.upstream_failure = "fit.R, line 2";
  EXPECT_EQ(scenario.decide_reason(), upstream_failure);
  EXPECT_THAT(scenario.to_judged_claim().explanation, HasSubstr("2.510. But its model read"));
}

TEST(DecideVerdict, AcceptsAFailedPrintStatementOnlyForARefitOfTheCapturedModel) {
  Scenario scenario;
  scenario.set_inferred().set_unfinished().run.output_match.reset();
  scenario.capture.is_printing_failed = true;
  EXPECT_EQ(scenario.decide_reason(), match);
  EXPECT_THAT(scenario.to_judged_claim().explanation, EndsWith("the statement that was to show it failed."));
  scenario.capture.is_refit = false;
  EXPECT_EQ(scenario.decide_reason(), not_in_partial_output);
}

TEST(DecideVerdict, ExcusesAnEstimateByAConventionOnlyInASingleCell) {
  Scenario scenario;
  scenario.set_inferred().set_mismatch().add_alternative("`transform: exp`", 2.9);
  EXPECT_EQ(scenario.decide_reason(), mismatch);
  scenario.inference.is_single_cell = true;
  EXPECT_EQ(scenario.decide_reason(), possible_convention);
}

TEST(DecideVerdict, PassesANumberThatMovedWithTheDataEvenIfItIsAlsoTyped) {
  Scenario scenario;
  scenario.set_canary(Outcome::moved, 3).other.provenance = {.literal_script = "fit.R"};
  EXPECT_EQ(scenario.decide_reason(), match);
}

TEST(DecideVerdict, PassesAnUntestedNumberOnlyIfTheDataAreItsOnlyPossibleSource) {
  Scenario scenario;
  scenario.set_canary(Outcome::does_not_apply).other.provenance = {.has_read_data = true};
  EXPECT_EQ(scenario.decide_reason(), match);
  scenario.other.provenance = {.has_read_data = true, .is_data_workspace = true};
  EXPECT_EQ(scenario.decide_reason(), computation_not_shown);
  scenario.other.provenance = {.has_read_data = false};
  EXPECT_EQ(scenario.decide_reason(), computation_not_shown);
}

TEST(DecideVerdict, IgnoresTheArtifactOfAnUnfinishedRun) {
  Scenario scenario;
  scenario.set_unfinished().run.artifact_fault = ArtifactMismatch{};
  EXPECT_EQ(scenario.decide_reason(), match);
}

TEST(DecideVerdict, DoesNotLetAMalformedArtifactHideAMismatch) {
  Scenario scenario;
  scenario.set_mismatch().run.artifact_fault = MalformedArtifact{};
  EXPECT_EQ(scenario.decide_reason(), mismatch);
}

TEST(DecideVerdict, OnlyNotesACountThatThePaperDoesNotPrint) {
  Scenario scenario;
  scenario.other.anchor = make_unanchored(paper::Field::n);
  EXPECT_EQ(scenario.decide_reason(), match);
  EXPECT_THAT(scenario.to_judged_claim().explanation, EndsWith("the result. Not printed."));
}

TEST(DecideAuditVerdict, IsTheWorstOfItsClaims) {
  const std::vector<JudgedClaim> claims{{.verdict = reproduced}, {.verdict = fragile}};
  EXPECT_EQ(decide_audit_verdict(claims, std::nullopt), fragile);
}

TEST(DecideAuditVerdict, IsUnverifiableWithoutClaims) {
  EXPECT_EQ(decide_audit_verdict({}, std::nullopt), unverifiable);
}

TEST(DecideAuditVerdict, IsAtBestUnverifiableAfterAnIncompleteRun) {
  const audit::Run not_started;
  EXPECT_EQ(decide_audit_verdict(std::array{JudgedClaim{.verdict = reproduced}}, not_started), unverifiable);
  EXPECT_EQ(decide_audit_verdict(std::array{JudgedClaim{.verdict = failed}}, not_started), failed);
}

TEST(JudgeClaim, SuggestsNoConventionIfTheSpecificationIsUnknown) {
  Scenario scenario;
  scenario.set_inferred().set_mismatch().add_alternative("`scale: 10`", 2.9);
  ASSERT_THAT(scenario.to_judged_claim().would_match_with, ElementsAre("`scale: 10`"));
  scenario.inference.unverifiable_reason = "Unknown.";
  EXPECT_THAT(scenario.to_judged_claim().would_match_with, IsEmpty());
  EXPECT_THAT(scenario.to_judged_claim().explanation, Not(HasSubstr("would match")));
}

TEST(JudgeClaim, SuggestsTruncationWithoutExcusingIt) {
  Scenario scenario;
  scenario.recomputed.values[paper::Field::estimate] = 2.58;
  EXPECT_EQ(scenario.decide_reason(), mismatch);
  EXPECT_THAT(scenario.to_judged_claim().explanation, HasSubstr("`rounding: truncate`"));
}

TEST(JudgeClaim, NotesAnOppositeSignWithoutExcusingIt) {
  Scenario scenario;
  scenario.recomputed.values[paper::Field::estimate] = -2.5;
  EXPECT_EQ(scenario.decide_reason(), mismatch);
  EXPECT_THAT(scenario.to_judged_claim().mismatched, ElementsAre(paper::Field::estimate));
  EXPECT_THAT(scenario.to_judged_claim().explanation, HasSubstr("Only the sign differs"));
}

TEST(JudgeClaim, ComparesBothDegreesOfFreedom) {
  Scenario scenario;
  scenario.claim.reported["df"] = "2, 54";
  scenario.recomputed.values[paper::Field::df] = 2;
  EXPECT_EQ(scenario.decide_reason(), unresolved_comparison);
  EXPECT_THAT(scenario.to_judged_claim().explanation, HasSubstr("printed as 54"));
}

TEST(JudgeClaim, HasBasisOutputForANumberThatIsOnlyPrinted) {
  Scenario scenario;
  scenario.recomputed = {.problem = "Unsupported."};
  EXPECT_EQ(scenario.to_judged_claim().verdict, unverifiable);
  EXPECT_EQ(scenario.to_judged_claim().basis, Basis::output);
}

TEST(JudgeClaim, SaysThatNoRowWasRefittedIfNoneWas) {
  Scenario scenario;
  scenario.recomputed.robustness = {.is_exhaustive = false, .refit_count = 0};
  EXPECT_THAT(scenario.to_judged_claim().explanation, HasSubstr("No row was refitted"));
}

}  // namespace
}  // namespace referee::audit
