#include <random>
#include <ranges>

#include "paper/tables/read_grids.hpp"
#include "scan_support.hpp"

namespace referee {
namespace {

std::vector<paper::Grid> read_text_grids(std::string_view text, const std::string& name = "paper.txt") {
  return paper::read_grids(make_paper(text, name));
}

// Returns each row as `group/label: cell | cell`.
std::vector<std::string> describe_grid_rows(const paper::Grid& grid) {
  std::vector<std::string> lines;
  for (const auto& row : grid.rows) {
    const auto cells =
        row.cells | std::views::transform(&paper::GridCell::text) | std::ranges::to<std::vector>();
    lines.push_back((row.group.empty() ? "" : row.group + "/") + row.label + ": " + join(cells, " | "));
  }
  return lines;
}

std::vector<std::string> describe_grid_headings(const paper::Grid& grid, std::size_t row_index = 0) {
  std::vector<std::string> headings;
  headings.reserve(grid.headings.size());
  for (std::size_t column = 0; column < grid.headings.size(); ++column)
    headings.push_back(grid.format_heading(grid.rows.at(row_index), column));
  return headings;
}

using testing::ElementsAre;

constexpr std::string_view kStackedTable = R"(Table 2: Yield

                      Wheat               Barley
                 (1)       (2)       (3)       (4)
Rain in         0.41**    0.39**              0.12
  spring       (0.15)    (0.14)              (0.20)
Frost                    -1.20     -0.90     -0.85
                         (0.70)    (0.61)    (0.66)
Plot effects     No        Yes       No        Yes
# of plots       120       120       96        96
Notes: Standard errors in parentheses.
)";

TEST(ReadGrids, MergesStackedCellsAndWrappedLabels) {
  EXPECT_THAT(describe_grid_rows(read_text_grids(kStackedTable).at(0)),
              ElementsAre("Rain in spring: 0.41** (0.15) | 0.39** (0.14) |  | 0.12 (0.20)",
                          "Frost:  | -1.20 (0.70) | -0.90 (0.61) | -0.85 (0.66)",
                          "Plot effects: No | Yes | No | Yes", "# of plots: 120 | 120 | 96 | 96"));
}

TEST(ReadGrids, TakesALeadingCountThatResemblesAYearAsAResult) {
  const auto grids =
      read_text_grids("Table 1: Fit\n\nItem\tValue\nObservations\t2010\nEffect\t0.45\nSlope\t0.78\n");
  EXPECT_EQ(describe_grid_rows(grids.at(0)).at(0), "Observations: 2010");
}

TEST(ReadGrids, AssignsACaptionBetweenTwoTablesToTheFirstIfTheSecondHasItsOwnBelow) {
  const auto grids = read_text_grids(R"(
               Estimate    Std. Error    t value
(Intercept)     12.3514        0.6214      19.88
Frost            0.0547        0.0166       3.30

Table 2: Yield and frost

               Estimate    Std. Error    t value
(Intercept)      7.0326        0.4578      15.36
Rain             0.0475        0.0027      17.67

Table 3: Yield and rain

These two models leave out a possible relation between the predictors, which the next section of this paper examines.
)");
  ASSERT_EQ(grids.size(), 2);
  EXPECT_EQ(grids[0].name + ", " + grids[1].name, "Table 2, Table 3");
}

TEST(ReadGrids, SpansCenteredHeadings) {
  EXPECT_THAT(describe_grid_headings(read_text_grids(kStackedTable).at(0)),
              ElementsAre("Wheat (1)", "Wheat (2)", "Barley (3)", "Barley (4)"));
}

TEST(ReadGrids, FindsCaptionAndNotes) {
  const paper::Grid grid = read_text_grids(kStackedTable).at(0);
  EXPECT_EQ(grid.name, "Table 2");
  EXPECT_EQ(grid.notes, "Notes: Standard errors in parentheses.");
}

TEST(ReadGrids, SplitsColumnsThatOneSpaceSeparates) {
  const auto grid = read_text_grids(R"(
            Estimate Std. Error t value Pr(>|t|)
(Intercept) 37.28513    1.87763  19.858  < 2e-16 ***
weight      -5.34447    0.55910  -9.559 1.29e-10 ***
)")
                        .at(0);
  EXPECT_THAT(describe_grid_headings(grid), ElementsAre("Estimate", "Std. Error", "t value", "Pr(>|t|)"));
  EXPECT_EQ(describe_grid_rows(grid).at(0), "(Intercept): 37.28513 | 1.87763 | 19.858 | < 2e-16 ***");
}

TEST(ReadGrids, JoinsIntervalThatWrapsBesideAnotherColumn) {
  EXPECT_THAT(describe_grid_rows(read_text_grids(R"(Table 1. Cover

          Change           Mean
Shrubs    6.5 (6.1 to      86.3
          7.0)
Trees     -1.5 (-2.0 to    40.1
          -1.1)
)")
                                     .at(0)),
              ElementsAre("Shrubs: 6.5 (6.1 to 7.0) | 86.3", "Trees: -1.5 (-2.0 to -1.1) | 40.1"));
}

TEST(ReadGrids, GivesPanelItsOwnHeadings) {
  const auto grid =
      read_text_grids(
          "\tHeight\tMass\nShade\t0.1\t0.2\nPanel B: Roots\t\t\n\tDepth\tWidth\nShade\t0.3\t0.4\n")
          .at(0);
  EXPECT_EQ(grid.panels.at(grid.rows.at(1).panel).title, "Panel B: Roots");
  EXPECT_THAT(describe_grid_headings(grid, 1), ElementsAre("Depth", "Width"));
}

TEST(ReadGrids, TakesNumbersAboveColumnNumbersAsHeadings) {
  EXPECT_THAT(describe_grid_headings(read_text_grids("Wave\t7\t12\n\t(1)\t(2)\nShade\t0.1\t0.2\n").at(0)),
              ElementsAre("7 (1)", "12 (2)"));
}

TEST(ReadGrids, AssignsRowsToTheirGroup) {
  EXPECT_THAT(describe_grid_rows(
                  read_text_grids("Site\tSoil\tpH\nNorth\tClay\t6.1\n\tSand\t5.4\nSouth\tClay\t6.6\n").at(0)),
              ElementsAre("North/Clay: 6.1", "North/Sand: 5.4", "South/Clay: 6.6"));
}

TEST(ReadGrids, JoinsColumnOfBracketedNumbersToItsEstimates) {
  EXPECT_THAT(describe_grid_rows(
                  read_text_grids("\tOR\t(95% CI)\nShade\t1.4\t(1.1-1.9)\nFrost\t0.8\t(0.6-1.2)\n").at(0)),
              ElementsAre("Shade: 1.4 (1.1-1.9)", "Frost: 0.8 (0.6-1.2)"));
}

TEST(ReadGrids, JoinsContinuedTable) {
  const auto grids = read_text_grids(
      "Table 1: Growth\n\n\tA\tB\nShade\t0.1\t0.2\n\nTable 1 (continued)\n\n\tA\tB\nFrost\t0.3\t0.4\n");
  ASSERT_EQ(grids.size(), 1);
  EXPECT_THAT(describe_grid_rows(grids[0]), ElementsAre("Shade: 0.1 | 0.2", "Frost: 0.3 | 0.4"));
}

TEST(ReadGrids, IgnoresHeadingsOfContinuationWithoutRows) {
  const auto grids = read_text_grids(
      "Table 1: Growth\n\n| | A | B |\n|-|-|-|\n|Shade|0.1|0.2|\n\nTable 1 (continued)\n\n|Term|C|\n|-|-|\n\n"
      "Table 1 (continued)\n\nFrost\t0.3\t0.4\nRain\t0.5\t0.6\n",
      "paper.md");
  EXPECT_THAT(describe_grid_headings(grids.at(0), 1), ElementsAre("A", "B"));
}

TEST(ReadGrids, UnfoldsGroupsOfColumnsWithTheirOwnLabels) {
  EXPECT_THAT(describe_grid_rows(
                  read_text_grids(
                      "Table 1: Growth\n\nTerm\tb\tTerm\tb\nShade\t0.1\tRain\t0.2\nFrost\t0.3\tWind\t0.4\n")
                      .at(0)),
              ElementsAre("Shade: 0.1", "Frost: 0.3", "Rain: 0.2", "Wind: 0.4"));
}

TEST(ReadGrids, IgnoresWidelySpacedProse) {
  EXPECT_TRUE(read_text_grids(
                  "The  range  was  2.52  and  the  mean  11.92\nwith  errors  of  0.31  and  about  0.45\n")
                  .empty());
}

TEST(ReadGrids, ContinuesWrappedTextCellWithoutStartingPanel) {
  const auto grid = read_text_grids(R"(Table 1. Cohorts

          Target        Size
          population
North     General       2,097
          population
South     General       2,171
)")
                        .at(0);
  EXPECT_THAT(describe_grid_rows(grid),
              ElementsAre("North General population: 2,097", "South General: 2,171"));
}

TEST(ReadGrids, IgnoresChartAxes) {
  EXPECT_TRUE(read_text_grids("0.4\n\n0.2\n\n0.0\n     10     20     30     40\nFigure 1: Growth\n").empty());
}

TEST(ReadGrids, ReadsEveryCellOfRandomAlignedTables) {
  std::mt19937 generator(1);  // NOLINT(*-msc32-c,*-msc51-cpp,bugprone-random-generator-seed)
  for (int trial = 0; trial < 100; ++trial) {
    const std::size_t column_count = 2 + (generator() % 6);
    const bool is_left_aligned = generator() % 2 == 0;
    const auto pad_cell = [&](const std::string& cell) {
      return is_left_aligned ? fmt::format("{:<12}", cell) : fmt::format("{:>12}", cell);
    };
    std::string text = "Table 1: Trial\n\n          ";
    for (std::size_t column = 1; column <= column_count; ++column)
      text += pad_cell(fmt::format("({})", column));
    std::vector<std::string> expected;
    for (const auto* label : {"Shade", "Age 18-24", "Frost", "Rain"}) {
      text += fmt::format("\n{:<10}  ", label);
      std::vector<std::string> cells;
      for (std::size_t column = 0; column < column_count; ++column) {
        const bool is_blank = expected.size() == 2 && column > 0 && generator() % 2 == 0;
        cells.push_back(
            is_blank ? "" : fmt::format("{:.2f}", (static_cast<double>(generator() % 90000) - 45000) / 100));
        text += pad_cell(cells.back());
      }
      expected.push_back(fmt::format("{}: {}", label, join(cells, " | ")));
    }
    EXPECT_EQ(describe_grid_rows(read_text_grids(text).at(0)), expected) << text;
  }
}

}  // namespace
}  // namespace referee
