#include "paper/extraction/list_numbers.hpp"

#include "scan_support.hpp"

namespace referee {
namespace {

std::vector<paper::InventoryEntry> list_entries(std::string_view text,
                                                const std::string& name = "paper.txt") {
  paper::Paper paper = make_paper(text, name);
  return paper::list_numbers(paper, paper::scan_paper(paper));
}

// Returns each entry's value or defect, with the suffix `s` for a statistic and `c` for a cell.
std::string format_inventory(std::span<const paper::InventoryEntry> entries) {
  std::vector<std::string> parts;
  for (const auto& entry : entries) {
    parts.push_back(entry.relation +
                    (entry.defect ? std::string(get_enum_name(*entry.defect)) : entry.value));
    if (entry.kind != paper::NumberKind::prose) parts.back() += get_enum_name(entry.kind)[0];
  }
  return join(parts, " ");
}

void expect_inventories(std::initializer_list<std::pair<std::string_view, std::string_view>> cases) {
  for (const auto& [text, expected] : cases)
    EXPECT_EQ(format_inventory(list_entries(text)), expected) << text;
}

TEST(ListNumbers, ListsTheNumbersOfSentences) {
  expect_inventories({{"Of 1,204 firms, 12% lost -$5.72, or 3-7 times 1.2e-3.", "1204 12 -5.72 3 7 1.2e-3"},
                      {"In 2004, 2004 patients and 26 423 women came (n = 120).", "2004 26423 120s"},
                      {"So F(1,40) = 0.51, p < .001, and t = 2.5.", "1s 40s 0.51s <.001s 2.5s"},
                      {"OR = 1.5, 95% CI 1.1-2.0", "1.5s 1.1s 2.0s"}});
}

TEST(ListNumbers, OmitsNumbersThatAreNotResults) {
  for (const auto* text :
       {"See Table 2, Figures 3 and 4, Section 2.1, Eq. (5), column (3) and pp. 12-14.",
        "As Smith (2005) and others [3, 7–9] found in 1990–95 and on 12 March.^12,13",
        "Text.\n\n2.1 Results\n\n3. Discussion",
        "COVID-19, IL-6, the 95th percentile and a 5-point scale with T = 1.",
        "We used R 4.1.2, version 2.3 of it, doi:10.1000/182 and https://a.org/7.5/12.",
        "Bars are 95% confidence intervals at the 5% level. * p < 0.1, ** p < 0.05. We set α = .05.",
        "fit <- lm(y ~ x, data = d[1:20, ],\n  tol = 0.25)",
        "Text.\n\nReferences\n\nSmith, A. (2005). A study of 300 firms. Journal 12, 33-45.",
        "0.0  0.2  0.4  0.6\nShare of income\n-1.5  -1.0  -0.5  0.0"})
    EXPECT_EQ(format_inventory(list_entries(text)), "") << text;
}

TEST(ListNumbers, ResumesAfterTheBibliography) {
  expect_inventories({{"References\n\nSmith (2005). 300 firms.\n\nAppendix\n\nWe lost 41 firms.", "41"}});
}

TEST(ListNumbers, ListsAnUnreadableNumberWithItsDefect) {
  expect_inventories({{"It was -7..607 and then \uFFFD0.25.", "malformed unknown_sign"}});
}

TEST(ListNumbers, TakesADecimalAfterAStatisticalNameAsAStatistic) {
  for (const auto* text :
       {"The R-squared is 0.95.", "It has an F-statistic of 99.1.", "The mean of the outcome was 9.14."})
    EXPECT_EQ(list_entries(text).at(0).kind, paper::NumberKind::statistic) << text;
  EXPECT_EQ(list_entries("The plot was 2.5 km away.").at(0).kind, paper::NumberKind::prose);
}

TEST(ListNumbers, LinksANumberToItsResult) {
  const auto entries = list_entries("Of 80 plots, t(28) = 2.20, p = .036, d = 0.80.");
  std::vector<std::string> roles;
  roles.reserve(entries.size());
  for (const auto& entry : entries) roles.push_back(entry.result == 0 ? entry.role.value_or("") : "none");
  EXPECT_THAT(roles, testing::ElementsAre("none", "df", "statistic", "p", "effect_size"));
}

TEST(ListNumbers, NamesTheTableOfACaptionHeadingOrNote) {
  const auto entries = list_entries(
      "Table 1: Pay in 340 firms\n\n| | Men (n = 120) | Women |\n|--|--|--|\n| Age 25-34 | 1.25 | 2.50 |\n"
      "| Age 35-44 | 1.75 | 2.25 |\n\nNote: 14 firms closed. * p < .05",
      "paper.md");
  EXPECT_EQ(format_inventory(entries), "340 120s 1.25c 2.50c 1.75c 2.25c 14");
  for (const auto& entry : entries) EXPECT_EQ(entry.location.table, "Table 1") << entry.text;
}

TEST(ListNumbers, ListsTheDecimalsOfARowThatIsInNoGrid) {
  paper::Paper paper = make_paper("Rain  0.42**  -1.37\n  (0.15)  (0.61)\n", "paper.txt");
  const auto entries = paper::list_numbers(paper, {.regions = paper::TextRegions(paper, {})});
  EXPECT_EQ(format_inventory(entries), "0.42c -1.37c 0.15c 0.61c");
  EXPECT_FALSE(entries.at(0).cell);
}

TEST(ListNumbers, OmitsDefaultValuesFromJsonAndRestoresThem) {
  const auto entries = list_entries("It was 12.5, or \uFFFD0.25 (p < .003).");
  EXPECT_EQ(to_json(entries.at(0)).find("relation"), nullptr);
  const Json stored = to_json(entries);
  EXPECT_EQ(to_json(from_json<std::vector<paper::InventoryEntry>>(stored, "numbers")), stored);
}

TEST(ListNumbers, ReadsADashBetweenEqualUnitsAsARange) {
  expect_inventories({{"It took (0.46 min –28.43 min) in all.", "0.46 28.43"},
                      {"After 5 min -28.43 mV was reached.", "5 -28.43"}});
}

TEST(ListNumbers, ListsTheDecimalsOfHeadingsAndLabels) {
  EXPECT_EQ(format_inventory(list_entries(
                "| | Mean was 11.92 | B |\n|--|--|--|\n| Over 2.5 | 1.25 | 2.50 |\n| Other | 1.75 | 2.25 |",
                "paper.md")),
            "11.92s 2.5 1.25c 2.50c 1.75c 2.25c");
}

TEST(ListNumbers, ListsAQualifiedNameAsAStatistic) {
  expect_inventories({{"It fell, p(2-t) = 0.46.", "0.46s"}, {"It varied (SD±1862.0).", "1862.0s"}});
}

TEST(ListNumbers, OmitsABibliographyThatResumesAfterAnAppendix) {
  expect_inventories(
      {{"References\n\nAdams, B. (2005). 300 firms.\n\nAppendix\n\nWe lost 41 firms.\n\nSmith, A. (2007). "
        "Farms. Journal, 12, 33-45.",
        "41"}});
}

TEST(ListNumbers, OmitsAGridOfBibliographyEntries) {
  EXPECT_EQ(format_inventory(list_entries("References\n\n| Entry | Pages |\n|--|--|\n| Adams B. Farms. "
                                          "2005;12:33 | 45 |\n| Smith A. Firms. 2007;3:10 | 19 |",
                                          "paper.md")),
            "");
}

TEST(ListNumbers, DoesNotListTheTicksOfAForestPlotAsCells) {
  paper::Paper paper =
      make_paper("1.51 (1.20–1.90)\n0.98 (0.72–1.32)\n1.24 (1.02–1.52)\n\n0.5\n", "paper.txt");
  paper.summary.pages = 1;
  EXPECT_THAT(format_inventory(paper::list_numbers(paper, {.regions = paper::TextRegions(paper, {})})),
              testing::EndsWith("1.52c 0.5"));
}

TEST(ListNumbers, ReportsImagesAsAGapOnlyWithoutCellsOrStatistics) {
  for (const auto& [text, gap_count] : {std::pair("We saw 12 birds.", 1U),
                                        {"We saw birds (n = 12).", 0U},
                                        {"| Site | Birds |\n|--|--|\n| A | 12 |\n| B | 14 |", 0U}}) {
    paper::Paper paper = make_paper(text, "paper.md");
    paper.has_images = true;
    paper::scan_paper(paper);
    EXPECT_EQ(paper.summary.gaps.size(), gap_count) << text;
  }
}

}  // namespace
}  // namespace referee
