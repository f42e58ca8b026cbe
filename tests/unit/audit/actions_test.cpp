#include "../support.hpp"

#include "audit/letter/letter.hpp"
#include "audit/verdict/exhibits.hpp"
#include "audit/verdict/fixes.hpp"

namespace referee::audit {
namespace {

// A complete run, and a paper with one table, which `fit.R` writes to t.tex.
struct ActionScenario {
  Ledger ledger{.coverage = Coverage(),
                .tables = {{{{}, "Table 2", "Wages"}}},
                .run = Run{.plan = Command{.command = {"Rscript", "fit.R"}},
                           .termination_reason = system::TerminationReason::exited,
                           .exit_code = 0},
                .paper = PaperFindings{.summary = {.name = "paper.pdf"}}};

  void add_cells(std::size_t count, NumberStatus status, ReasonCode reason, bool has_source = true) {
    for (std::size_t index = 0; index < count; ++index)
      ledger.numbers.push_back({.text = "0.53",
                                .kind = paper::NumberKind::cell,
                                .location = {.table = "Table 2", .row = "Age", .column = 1},
                                .status = status,
                                .reason = reason,
                                .source = has_source
                                              ? std::optional(NumberSource{.file = "t.tex", .value = 0.35})
                                              : std::nullopt});
  }
  const Ledger& derive_actions() {
    ledger.exhibits = {list_exhibits(ledger, {.scripts_by_output = {{"t.tex", {"fit.R"}}}})};
    add_actions(ledger);
    return ledger;
  }
};

TEST(AddActions, MakesOneActionOfAllDifferingCellsOfATable) {
  ActionScenario scenario;
  scenario.add_cells(89, NumberStatus::contradicted, ReasonCode::differs_from_output);
  const Ledger& ledger = scenario.derive_actions();
  ASSERT_EQ(ledger.actions.size(), 1U);
  EXPECT_THAT(
      ledger.actions[0].text,
      StartsWith(
          "Correct Table 2 or the code, since 89 numbers differ: `0.53` (Age, column 1, computed as 0.35)"));
  EXPECT_EQ(ledger.actions[0].exhibit_name, "Table 2");
}

TEST(AddActions, CountsTheUncheckedNumbersOfOneReasonByTable) {
  ActionScenario scenario;
  scenario.add_cells(7, NumberStatus::unchecked, ReasonCode::nondeterministic);
  EXPECT_THAT(scenario.derive_actions().fixes,
              ElementsAre("Set a seed, so that these are the same in every run: Table 2 (7 results)."));
}

TEST(AddActions, QuestionsAPaperThatCorrespondsToNothing) {
  ActionScenario scenario;
  scenario.add_cells(3, NumberStatus::unchecked, ReasonCode::no_counterpart, false);
  EXPECT_THAT(scenario.derive_actions().fixes,
              ElementsAre(StartsWith("Check that `paper.pdf` is this package's paper")));
}

TEST(AddActions, PutsRequiredActionsFirstAndLeavesPackageChecksOutOfFixes) {
  ActionScenario scenario;
  scenario.add_cells(1, NumberStatus::regenerated, ReasonCode::matches_output);
  scenario.ledger.package_checks = {
      {{.action = Action{.level = ActionLevel::suggested, .text = "Add a licence."}},
       {.action = Action{.text = "Add a README."}}}};
  const Ledger& ledger = scenario.derive_actions();
  EXPECT_EQ(ledger.actions.at(0).text, "Add a README.");
  EXPECT_THAT(ledger.fixes, ElementsAre());
}

TEST(ListExhibits, IsFullOnlyIfEveryNumberIsConfirmed) {
  ActionScenario scenario;
  scenario.add_cells(2, NumberStatus::regenerated, ReasonCode::matches_output);
  EXPECT_EQ(scenario.derive_actions().exhibits.at(0).status, ExhibitStatus::full);
  EXPECT_THAT(scenario.ledger.exhibits.at(0).scripts, ElementsAre("fit.R"));
  scenario.add_cells(1, NumberStatus::unchecked, ReasonCode::no_counterpart, false);
  EXPECT_EQ(scenario.derive_actions().exhibits.at(0).status, ExhibitStatus::partial);
}

TEST(ListExhibits, SaysNotAtAllOnlyAfterACompleteRun) {
  ActionScenario scenario;
  scenario.add_cells(2, NumberStatus::unchecked, ReasonCode::no_counterpart, false);
  EXPECT_EQ(scenario.derive_actions().exhibits.at(0).status, ExhibitStatus::none);
  scenario.ledger.run = audit::Run();
  EXPECT_EQ(scenario.derive_actions().exhibits.at(0).status, ExhibitStatus::unknown);
}

TEST(ListExhibits, IsUnknownIfTheRunShowsTheNumbersWithoutProof) {
  ActionScenario scenario;
  scenario.add_cells(2, NumberStatus::unchecked, ReasonCode::possibly_stored);
  EXPECT_EQ(scenario.derive_actions().exhibits.at(0).status, ExhibitStatus::unknown);
}

TEST(RenderLetter, DoesNotBlameTheAuthorsForATimeout) {
  ActionScenario scenario;
  scenario.ledger.run = audit::Run{.plan = Command{.command = {"make"}},
                                   .termination_reason = system::TerminationReason::time_limit};
  const std::string letter = render_letter(scenario.derive_actions());
  EXPECT_THAT(letter, HasSubstr("it exceeded our time limit"));
  EXPECT_THAT(letter, HasSubstr("## Required changes\n\nNone."));
}

TEST(RenderLetter, EscapesTheAuthorsText) {
  Ledger ledger{.title = "<b>A</b>\n# [x](y)"};
  ledger.actions = {{{.text = "Fix `a_b.R`: *oops*"}, {.text = "One ` and <i>"}}};
  ledger.exhibits = {{{.name = "Table 1", .caption = "a | b", .scripts = {"x`|.R"}}}};
  const std::string letter = render_letter(ledger);
  EXPECT_THAT(letter, StartsWith(R"(# Reproducibility check: \<b\>A\</b\>\\n\#)"));
  EXPECT_THAT(letter, HasSubstr("1. Fix `a_b.R`: \\*oops\\*\n2. One \\` and \\<i\\>\n"));
  EXPECT_THAT(letter, HasSubstr(R"(| Table 1: a \| b | Not known | x\`\|.R |)"));
}

TEST(RenderLetter, ListsTheFixesOfALedgerWithoutActions) {
  EXPECT_THAT(render_letter({.fixes = {"Set a seed."}}),
              HasSubstr("## Required changes\n\n1. Set a seed.\n"));
}

}  // namespace
}  // namespace referee::audit
