#include "audit/verdict/account.hpp"
#include "../support.hpp"

#include "audit/verdict/collect_evidence.hpp"
#include "audit/verdict/compare.hpp"
#include "audit/verdict/number_evidence.hpp"
#include "audit/verdict/summary.hpp"

namespace referee::audit {
namespace {

// A paper with one table column, whose only coefficient is printed as `2.5 (0.4)` and has a claim.
struct AccountScenario {
  paper::PaperReading reading{.tables = std::vector{paper::Grid{.name = "Table 1"}},
                              .numbers = std::vector<paper::InventoryEntry>()};
  std::string text;  // the numbers are 10 bytes apart
  Evidence evidence;
  AlignmentEvidenceMap alignments;
  std::shared_ptr<AlignedRunFacts> run =
      std::make_shared<AlignedRunFacts>(AlignedRunFacts{.is_complete = true});

  AccountScenario() {
    reading.results.push_back({.test = paper::Statistic::Test::coefficient,
                               .table = paper::TableCell{.name = "Table 1", .row = "Age", .column = 1},
                               .location = {.start = 0, .end = 20}});
    set_role(add_cell("2.5"), 0, "estimate");
    set_role(add_cell("0.4"), 0, "std_error");
    evidence.claim = {.id = "age",
                      .model = {.data = RelativePath("run/captured/1/rows.csv")},
                      .reported = {{"estimate", "2.5"}, {"std_error", "0.4"}}};
    evidence.recomputed.id = "age";
    evidence.recomputed.values[paper::Field::estimate] = 2.51;
    evidence.recomputed.values[paper::Field::std_error] = 0.42;
    evidence.recomputed.values[paper::Field::n] = 200;
    evidence.inference = {.result_index = 0, .model_index = 0, .call = "lm(y ~ age)"};
    evidence.capture.is_refit = true;
  }

  static void set_role(paper::InventoryEntry& entry, std::size_t result_index, const std::string& role) {
    entry.result = result_index;
    entry.role = role;
  }
  std::vector<paper::InventoryEntry>& get_entries() { return reading.numbers.value(); }  // NOLINT
  paper::InventoryEntry& add_number(const std::string& value, paper::NumberKind kind) {
    const std::size_t start = 10 * get_entries().size();
    return get_entries().emplace_back(paper::InventoryEntry{
        .text = value,
        .value = value,
        .kind = kind,
        .location = {.source = {.line = 7, .start = start, .end = start + value.size()}}});
  }
  paper::InventoryEntry& add_cell(const std::string& value) {
    paper::InventoryEntry& entry = add_number(value, paper::NumberKind::cell);
    entry.cell = paper::GridPosition{.row = get_entries().size()};
    entry.location.table = "Table 1";
    entry.location.column = 1;
    return entry;
  }
  void add_note_sample_size(const std::string& value) {
    paper::InventoryEntry& entry = add_number(value, paper::NumberKind::statistic);
    entry.location.table = "Table 1";
    set_role(entry, 0, "n");
  }
  AlignmentEvidence& align_number(std::size_t index, ReasonCode reason) {
    const bool is_from_model =
        reason == ReasonCode::matches_model || reason == ReasonCode::differs_from_model;
    return alignments[index] = {.aligned = {.number_index = index,
                                            .reason = reason,
                                            .source = NumberSource{.file = "t.tex", .value = 7},
                                            .is_from_model = is_from_model},
                                .run = run};
  }
  // Adds a cell that no claim has, as the third number.
  AlignmentEvidence& add_aligned_cell(ReasonCode reason) {
    add_cell("7.5");
    return align_number(2, reason);
  }
  void declare_claim() {
    evidence.inference.reset();
    reading.anchors = {{.status = paper::Anchor::Status::anchored, .location = reading.results[0].location}};
  }

  Ledger derive_ledger() {
    evidence.comparison = compare_printed_numbers(evidence.claim, evidence.recomputed);
    add_paper_evidence(reading, {&evidence, 1});
    add_alignment_evidence(alignments, {&evidence, 1});
    Ledger ledger;
    account_for_numbers({.text = text}, reading, {&evidence, 1}, alignments, evidence.inference.has_value(),
                        ledger);
    for (const auto& name : list_enum_names<Verdict>()) ledger.verdict_counts[name] = 0;
    return ledger;
  }
  std::vector<std::string> list_statuses() {
    std::vector<std::string> statuses;
    for (const JudgedNumber& number : derive_ledger().numbers)
      statuses.push_back(fmt::format("{} {}", get_enum_name(number.status), get_enum_name(number.reason)));
    return statuses;
  }
  std::vector<std::string> list_verdicts() {
    std::vector<std::string> verdicts;
    for (const JudgedClaim& claim : derive_ledger().claims)
      verdicts.push_back(fmt::format("{} {}", claim.id, get_enum_name(claim.verdict)));
    return verdicts;
  }
};

TEST(AccountForNumbers, GivesARecomputedNumberItsClaimAndSource) {
  const JudgedNumber number = AccountScenario().derive_ledger().numbers.at(1);
  EXPECT_EQ(number.status, NumberStatus::recomputed);
  EXPECT_EQ(number.claim_id, "age");
  EXPECT_EQ(number.source.value_or(NumberSource()).fit, "lm(y ~ age)");
  EXPECT_EQ(number.source.value_or(NumberSource()).value, 0.42);
}

TEST(AccountForNumbers, ContradictsOnlyTheNumberThatDiffers) {
  AccountScenario scenario;
  scenario.evidence.recomputed.values[paper::Field::std_error] = 0.7;
  EXPECT_THAT(scenario.list_statuses(), ElementsAre("recomputed match", "contradicted mismatch"));
}

TEST(AccountForNumbers, NeverContradictsANumberFromOcr) {
  AccountScenario scenario;
  scenario.get_entries()[1].is_ocr = true;
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("age reproduced"));
  scenario.evidence.recomputed.values[paper::Field::std_error] = 0.7;
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("age unverifiable"));
  EXPECT_EQ(scenario.list_statuses().at(1), "unchecked ocr_mismatch");
}

TEST(AccountForNumbers, GroupsTheUncheckedCellsOfATableIntoOneClaim) {
  AccountScenario scenario;
  scenario.add_cell("999.9");
  scenario.add_cell("-7..607").defect = paper::NumberDefect::malformed;
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("age reproduced", "table-1-unchecked unverifiable"));
  EXPECT_THAT(scenario.list_statuses(),
              ElementsAre("recomputed match", "recomputed match", "unchecked not_interpreted",
                          "unchecked malformed_number"));
  EXPECT_THAT(scenario.derive_ledger().claims.at(1).explanation, HasSubstr("`999.9` (column 1)"));
}

TEST(AccountForNumbers, MovesAnUncomparedNumberOfAPassingResultToItsGroup) {
  AccountScenario scenario;
  AccountScenario::set_role(scenario.add_cell("0.31"), 0, "effect_size");
  const JudgedNumber number = scenario.derive_ledger().numbers.at(2);
  EXPECT_EQ(number.reason, ReasonCode::not_compared);
  EXPECT_EQ(number.claim_id, "table-1-unchecked");
}

TEST(AccountForNumbers, MovesACellWithoutAModelToItsTablesClaim) {
  AccountScenario scenario;
  scenario.evidence.inference = {.result_index = 0, .problem = "No model."};
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("table-1-unchecked unverifiable"));
}

TEST(AccountForNumbers, MakesOneClaimForEachSentence) {
  AccountScenario scenario;
  scenario.text = "The table is over a 1.5 and a 1.5. Then 1.5 again.";
  for (int count = 0; count < 3; ++count) scenario.add_number("1.5", paper::NumberKind::statistic);
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("age reproduced", "line-7-unchecked unverifiable",
                                                    "line-7-unchecked-2 unverifiable"));
}

TEST(AccountForNumbers, MakesNoClaimOfProse) {
  AccountScenario scenario;
  scenario.add_number("12", paper::NumberKind::prose);
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("age reproduced"));
  EXPECT_EQ(scenario.list_statuses().at(2), "unchecked not_a_result");
}

TEST(AccountForNumbers, ConfirmsASampleSizeInANote) {
  AccountScenario scenario;
  scenario.add_note_sample_size("200");
  EXPECT_EQ(scenario.list_statuses().at(2), "recomputed match");
}

TEST(AccountForNumbers, LeavesADifferentSampleSizeInANoteUnchecked) {
  AccountScenario scenario;
  scenario.add_note_sample_size("950");
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("age reproduced", "table-1-note-unchecked unverifiable"));
}

TEST(AccountForNumbers, MakesAClaimOfAnUnreadPartOfThePaper) {
  AccountScenario scenario;
  scenario.reading.paper.gaps = {"table2.tex is missing"};
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("age reproduced", "unread unverifiable"));
}

TEST(AccountForNumbers, CountsTheNumbersOfEachTable) {
  AccountScenario scenario;
  scenario.add_cell("999.9");
  scenario.add_number("12", paper::NumberKind::prose);
  const Ledger ledger = scenario.derive_ledger();
  EXPECT_EQ(ledger.coverage.value_or(Coverage()).total, 4);
  EXPECT_EQ(ledger.tables.at(0).recomputed, 2);
  EXPECT_EQ(ledger.tables.at(0).unchecked, 1);
}

TEST(AccountForNumbers, LeavesTheVerdictToDeclaredClaims) {
  AccountScenario scenario;
  scenario.declare_claim();
  scenario.add_cell("999.9");
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("age reproduced"));
  EXPECT_EQ(scenario.list_statuses().at(2), "unchecked not_declared");
  EXPECT_THAT(summarize_audit(scenario.derive_ledger()), HasSubstr("1 other number in the paper's"));
}

TEST(AccountForNumbers, FindsADeclaredSampleSizeInTheSameColumn) {
  AccountScenario scenario;
  scenario.declare_claim();
  scenario.evidence.claim.reported["n"] = "200";
  scenario.add_cell("200");
  EXPECT_EQ(scenario.list_statuses().at(2), "recomputed match");
}

TEST(AccountForNumbers, GroupsTheRegeneratedCellsOfATable) {
  AccountScenario scenario;
  scenario.add_aligned_cell(ReasonCode::matches_model);
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("age reproduced", "table-1-regenerated regenerated"));
}

TEST(AccountForNumbers, FailsOnlyTheCellThatTheRunContradicts) {
  AccountScenario scenario;
  scenario.add_aligned_cell(ReasonCode::differs_from_output);
  scenario.get_entries()[2].location.row = "Mean";
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("age reproduced", "table-1-1-mean failed"));
  EXPECT_EQ(scenario.derive_ledger().claims.at(1).explanation,
            "The paper prints 7.5, but the run gives 7 in t.tex.");
}

TEST(AccountForNumbers, ReplacesAClaimThatOnlyTheRunConfirms) {
  AccountScenario scenario;
  scenario.evidence.inference = {.result_index = 0, .model_index = 0, .problem = "It is lmer."};
  for (const std::size_t index : {0, 1}) scenario.align_number(index, ReasonCode::matches_model);
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("table-1-regenerated regenerated"));
}

TEST(AccountForNumbers, DoesNotFailANumberThatAnotherModelOfTheRunHas) {
  AccountScenario scenario;
  scenario.evidence.recomputed.values[paper::Field::std_error] = 0.7;
  for (const std::size_t index : {0, 1}) scenario.align_number(index, ReasonCode::matches_model);
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("table-1-regenerated regenerated"));
}

TEST(AccountForNumbers, StopsARefitsMatchAtALabelConflict) {
  AccountScenario scenario;
  scenario.align_number(0, ReasonCode::label_conflict).aligned.detail = "the model has no fixed effects";
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("age unverifiable"));
  EXPECT_THAT(scenario.derive_ledger().claims.at(0).explanation,
              HasSubstr("But the model has no fixed effects."));
}

TEST(AccountForNumbers, DoesNotRegenerateAHardCodedNumber) {
  AccountScenario scenario;
  scenario.evidence.canary = {CanaryResult::Outcome::hard_coded};
  scenario.align_number(0, ReasonCode::matches_model);
  EXPECT_THAT(scenario.list_statuses().at(0), StartsWith("unchecked hard_coded"));
}

TEST(AccountForNumbers, MakesNoClaimOfAnUndeclaredContradiction) {
  AccountScenario scenario;
  scenario.declare_claim();
  scenario.add_aligned_cell(ReasonCode::differs_from_model);
  EXPECT_THAT(scenario.list_verdicts(), ElementsAre("age reproduced"));
  EXPECT_THAT(summarize_audit(scenario.derive_ledger()), HasSubstr("contradicts 1"));
}

TEST(AddDepositedComparisons, ChangesNoStatus) {
  AccountScenario scenario;
  scenario.add_cell("7.5");
  Ledger ledger = scenario.derive_ledger();
  add_deposited_comparisons(std::array{scenario.align_number(2, ReasonCode::matches_output).aligned}, ledger);
  EXPECT_EQ(ledger.numbers.at(2).status, NumberStatus::unchecked);
  EXPECT_EQ(ledger.deposited.value_or(DepositedCounts()).agreeing, 1);
}

struct AlignedCase {
  std::string_view expected;  // the status and the reason
  ReasonCode alignment;
  void (*change)(AlignmentEvidence&, AlignedRunFacts&);
};

using enum ReasonCode;
using enum SourceChange;

constexpr auto kAlignedCases = std::to_array<AlignedCase>({
    {"unchecked computation_not_shown", matches_output, [](auto&, auto&) {}},
    {"regenerated matches_output", matches_output,
     [](auto& number, auto&) { number.with_changed_data = moved; }},
    {"regenerated matches_output", matches_output, [](auto&, auto& run) { run.has_no_inputs = true; }},
    {"unchecked computation_not_shown", matches_output,
     [](auto& number, auto&) { number.with_changed_data = unchanged_in_moved_table; }},
    {"regenerated matches_output", matches_output,
     [](auto& number, auto&) {
       number.with_changed_data = unchanged_in_moved_table;
       number.is_integer = true;
     }},
    {"unchecked typed_in_script", matches_output,
     [](auto& number, auto&) {
       number.with_changed_data = unchanged_in_moved_table;
       number.aligned.literal_script = "fit.R";
     }},
    {"unchecked possibly_stored", matches_output,
     [](auto& number, auto& run) {
       number.with_changed_data = unchanged_in_moved_table;
       number.unchanged_stores = number.possible_stores = {"fit.rds"};
       run.are_inputs_known = true;
     }},
    {"regenerated matches_output", matches_output,
     [](auto& number, auto& run) {
       number.with_changed_data = unknown;
       run.are_inputs_known = true;
     }},
    {"unchecked computation_not_shown", matches_output,
     [](auto& number, auto& run) {
       number.with_changed_data = unknown;
       number.possible_stores = {"data.csv"};
       run.are_inputs_known = true;
     }},
    {"unchecked computation_not_shown", matches_output,
     [](auto& number, auto& run) {
       number.with_changed_data = unchanged;
       run.are_inputs_known = true;
     }},
    {"unchecked nondeterministic", differs_from_model,
     [](auto&, auto& run) { run.has_unseeded_draws = true; }},
    {"unchecked stale_cache", matches_model, [](auto& number, auto&) { number.without_caches = moved; }},
    {"unchecked wrong_stars", matches_model,
     [](auto& number, auto&) { number.aligned.has_wrong_stars = true; }},
    {"contradicted differs_from_model", differs_from_model,
     [](auto& number, auto&) { number.with_other_seeds = unchanged; }},
    {"unchecked nondeterministic", differs_from_model,
     [](auto& number, auto&) { number.with_other_seeds = moved; }},
    {"unchecked mismatch_in_incomplete_run", differs_from_model,
     [](auto&, auto& run) { run.is_complete = false; }},
    {"contradicted differs_from_model", differs_from_model,
     [](auto& number, auto& run) {
       run.is_complete = false;
       number.deposit_agreement = DepositAgreement::run;
     }},
    {"unchecked nondeterministic", probably_stale,
     [](auto& number, auto&) { number.with_other_seeds = moved; }},
    {"unchecked probably_stale", differs_from_output,
     [](auto& number, auto&) { number.deposit_agreement = DepositAgreement::paper; }},
    {"unchecked ocr_mismatch", differs_from_model, [](auto& number, auto&) { number.is_ocr = true; }},
    {"unchecked other_library_versions", differs_from_model,
     [](auto&, auto& run) { run.version_differences = {"lme4 2 in place of 1"}; }},
    {"contradicted differs_from_model", differs_from_model,
     [](auto& number, auto& run) {
       run.version_differences = {"lme4 2 in place of 1"};
       number.is_isolated_gap = true;
     }},
});

class AlignedNumberTest : public testing::TestWithParam<AlignedCase> {};

TEST_P(AlignedNumberTest, HasItsStatusAndReason) {
  AccountScenario scenario;
  GetParam().change(scenario.add_aligned_cell(GetParam().alignment), *scenario.run);
  EXPECT_EQ(scenario.list_statuses().at(2), GetParam().expected);
}

INSTANTIATE_TEST_SUITE_P(AccountForNumbers, AlignedNumberTest, testing::ValuesIn(kAlignedCases));

}  // namespace
}  // namespace referee::audit
