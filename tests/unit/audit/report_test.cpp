#include "audit/report/report.hpp"

#include "../support.hpp"
#include "audit/verdict/claim_names.hpp"
#include "audit/verdict/summary.hpp"

namespace referee::audit {
namespace {

using testing::Not;

// Returns a ledger whose one claim reports a confirmed coefficient and its column's contradicted N.
Ledger make_ledger_with_wrong_n() {
  const auto make_cell = [](std::string text, std::string row, NumberStatus status, double value) {
    return JudgedNumber{.text = std::move(text),
                        .kind = paper::NumberKind::cell,
                        .location = {.source = {.page = 3, .box = paper::BoundingBox{110, 220, 130, 230}},
                                     .table = "Table 2",
                                     .row = std::move(row),
                                     .column = 1},
                        .status = status,
                        .claim_id = "table-2-1-age",
                        .source = NumberSource{.value = value}};
  };
  Ledger ledger{.verdict = Verdict::failed};
  ledger.claims.push_back({.id = "table-2-1-age",
                           .verdict = Verdict::failed,
                           .location = "Table 2, column 1, Age",
                           .inferred = Inference()});
  ledger.numbers.push_back(make_cell("0.31", "Age", NumberStatus::recomputed, 0.312));
  ledger.numbers.push_back(make_cell("1,234,568", "Observations", NumberStatus::contradicted, 1'234'567));
  ledger.numbers[1].location.source.box = {110, 260, 130, 270};
  return ledger;
}

TEST(DescribeFindings, CountsTheTableCellsAndStatistics) {
  Ledger ledger = make_ledger_with_wrong_n();
  ledger.numbers.insert(ledger.numbers.end(), 1200, {.kind = paper::NumberKind::statistic});
  ledger.numbers.push_back({.kind = paper::NumberKind::prose});
  EXPECT_EQ(describe_findings(ledger), "1 of 1,202 numbers confirmed, 1 differs, 1,200 not checked");
}

TEST(DescribeFindings, CountsTheClaimsIfTheyAreDeclared) {
  Ledger ledger = make_ledger_with_wrong_n();
  ledger.claims.push_back({.id = "a", .verdict = Verdict::fragile, .model = {.data = RelativePath("d.csv")}});
  EXPECT_EQ(describe_findings(ledger), "1 of 2 claims confirmed (1 fragile), 1 failed");
}

TEST(ListClaimNames, NamesAClaimAfterItsContradictedCell) {
  EXPECT_THAT(list_claim_names(make_ledger_with_wrong_n()),
              testing::ElementsAre("Table 2, column 1, Observations"));
}

TEST(RenderReport, PrintsEnoughDigitsToShowADifference) {
  EXPECT_THAT(render_report(make_ledger_with_wrong_n(), {}, {}),
              HasSubstr("<td>1,234,568</td><td>1234567</td>"));
}

TEST(RenderReport, MarksANumberWhosePageHasNoImage) {
  EXPECT_THAT(render_report(make_ledger_with_wrong_n(), {}, {}), HasSubstr(R"(<a id="m1" href="#n1")"));
}

TEST(RenderReport, DividesTheBoxOfAWordAmongItsNumbers) {
  Ledger ledger = make_ledger_with_wrong_n();
  ledger.numbers[0].location.source = {.page = 3, .start = 0, .end = 4, .box = {{110, 220, 130, 230}}};
  ledger.numbers[1].location.source = {.page = 3, .start = 6, .end = 10, .box = {{110, 220, 130, 230}}};
  const std::string page =
      render_report(ledger, {}, {.pages = {{.page = 3, .region = {100, 200, 200, 300}}}});
  EXPECT_THAT(page, HasSubstr("inset:20.00% 81.00% 70.00% 9.00%"));
  EXPECT_THAT(page, HasSubstr("inset:20.00% 69.00% 70.00% 21.00%"));
}

TEST(RenderReport, FlagsAConfirmedNumberOfAFragileClaim) {
  Ledger ledger = make_ledger_with_wrong_n();
  ledger.numbers.pop_back();
  ledger.claims[0].verdict = Verdict::fragile;
  EXPECT_THAT(render_report(ledger, {}, {}), HasSubstr(R"(href="#n0" class="mark confirmed flagged")"));
}

TEST(RenderPublishedReport, HasNoScriptAndNoImage) {
  const std::string page = render_published_report(make_ledger_with_wrong_n(), {});
  EXPECT_THAT(page, HasSubstr(get_claim_element_id("table-2-1-age")));
  EXPECT_THAT(page, Not(HasSubstr("<script")));
  EXPECT_THAT(page, Not(HasSubstr("<img")));
}

}  // namespace
}  // namespace referee::audit
