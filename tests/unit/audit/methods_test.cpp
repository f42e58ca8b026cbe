#include <cmath>
#include <random>

#include "../fits.hpp"
#include "core/base/text.hpp"

namespace referee {
namespace {

// `row` gives the fields of each line.
std::string make_csv(std::string header, int rows, const std::function<std::string(int)>& row) {
  for (int i = 0; i < rows; ++i) header += '\n' + row(i);
  return header;
}

class RandomSource {
 public:
  double draw_normal() { return std::normal_distribution<double>()(random_); }
  int draw_below(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }

 private:
  std::mt19937 random_{11};
};

TEST(Csv, EverySpellingOfANumberReadsAsTheCLibraryReadsIt) {
  RandomSource random;
  std::vector<std::string> cells;
  const std::string csv = make_csv("a,x", 60'000, [&](int /*row*/) {
    std::string cell = random.draw_below(2) == 0 ? "-" : "";
    for (int count = 1 + random.draw_below(15); count > 0; --count)
      cell += static_cast<char>('0' + random.draw_below(10));
    if (random.draw_below(8) > 0)
      cell.insert(cell.size() - static_cast<std::size_t>(random.draw_below(static_cast<int>(cell.size()))),
                  ".");
    if (random.draw_below(30) == 0) cell += cell.contains(".") ? "12345" : "e-3";
    return "1," + cells.emplace_back(cell);
  });
  const data::Table table = data::read_table(data::DataFile::make_in_memory("d.csv", csv), {{"a", "x"}});
  ASSERT_EQ(table.row_count, cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row)
    ASSERT_EQ(table.columns.at(1).at(row), std::strtod(cells[row].c_str(), nullptr)) << cells[row];
}

TEST(Csv, WhatComesLateInALargeFileCountsAsMuch) {
  const auto make_csv_ending_in = [](std::string_view last) {
    return make_csv("y,x,g", 200'000,
                    [](int i) {
                      return fmt::format("{},{},0{}{}", i % 7, i % 5, i % 2, i % 1000 == 0 ? "\r\n" : "\r");
                    }) +
           "\n" + std::string(last);
  };
  EXPECT_THAT(get_problem(recompute_csv(make_csv_ending_in("oops,1,01"))),
              HasSubstr("Line 200202 of d.csv has `oops`"));
  EXPECT_EQ(
      get_value(recompute_csv(make_csv_ending_in("1,1,A"), make_ols_claim("y ~ factor(g)", "factor(g)01")),
                paper::Field::n),
      200'001);
}

TEST(Csv, IdentifiersTooLongForADoubleStayApart) {
  const std::string csv = make_csv(
      "y,x,id", 12, [](int i) { return fmt::format("{},{},1234567890123456789{}", i * i, i, i % 3); });
  EXPECT_EQ(get_value(recompute_csv(csv, make_ols_claim("y ~ x | id", "x")), paper::Field::df), 8);
}

TEST(Ols, AnIllConditionedFitIsRedoneToEveryDigit) {
  const std::string csv = make_csv("x,y", 21, [](int i) {
    return fmt::format("{}.1,{}", 1000 + i, (1000 + i) * (1000 + i) * (1000 + i));
  });
  const auto result = recompute_csv(csv, make_ols_claim("y ~ x + I(x^2) + I(x^3)", "x"));
  EXPECT_NEAR(get_value(result, paper::Field::estimate), 0.03, 1e-15);
  EXPECT_EQ(get_value(result, paper::Field::std_error), 0);
}

TEST(Ols, TheErrorBoundInDoublesCoversTheFitInHigherPrecision) {
  RandomSource random;
  for (int trial = 0; trial < 60; ++trial) {
    const double centre = std::pow(10, trial % 4);
    const std::string csv = make_csv("y,x,z", 10 + (trial * 20), [&](int /*row*/) {
      const double x = centre + random.draw_normal();
      return fmt::format("{:.5f},{:.5f},{:.5f}", (centre * 50) + x + random.draw_normal(), x,
                         x + (random.draw_normal() / (1 + (trial % 7 * 5))));
    });
    audit::Claim claim = make_ols_claim("y ~ x + z", trial % 2 == 0 ? "x" : "(Intercept)");
    const auto in_doubles = recompute_csv(csv, claim);
    claim.reported["estimate"] = "1.00000000000000000";
    const auto precise = recompute_csv(csv, claim);
    ASSERT_TRUE(precise.residue[paper::Field::estimate]);
    for (const paper::Field field :
         {paper::Field::estimate, paper::Field::std_error, paper::Field::r_squared})
      EXPECT_LE(std::abs(get_value(in_doubles, field) - get_value(precise, field)),
                in_doubles.uncertainty[field].value_or(0))
          << trial;
  }
}

TEST(FixedEffects, IteratedAndSolvedOutrightAgreeAndCountDisconnectedSetsOnce) {
  RandomSource random;
  // Two halves that share no level. Each has few enough to be solved outright, and together they have too
  // many.
  const std::string csv = make_csv("y,x,a,b,half", 16'000, [&](int i) {
    const int half = i % 2;
    const int a = (2 * (i / 2 % 700)) + half;
    const double x = random.draw_normal() + (a % 3);
    return fmt::format("{},{},{},{},{}", x + random.draw_normal(), x, a, (2 * random.draw_below(600)) + half,
                       half);
  });
  const auto combined =
      recompute_csv(csv, make_ols_claim("y ~ x:factor(half) | a + b", "x:factor(half)0", audit::Vcov::hc0));
  audit::Claim half = make_ols_claim("y ~ x | a + b", "x", audit::Vcov::hc0);
  half.model.subset = "half == 0";
  const auto separate = recompute_csv(csv, half);
  EXPECT_NEAR(get_value(combined, paper::Field::estimate), get_value(separate, paper::Field::estimate),
              1e-10);
  EXPECT_NEAR(get_value(combined, paper::Field::std_error), get_value(separate, paper::Field::std_error),
              1e-10);
  EXPECT_EQ(get_value(combined, paper::Field::df), 2 * get_value(separate, paper::Field::df));
  EXPECT_TRUE(separate.robustness.is_exhaustive);
  EXPECT_FALSE(combined.robustness.is_exhaustive);
  EXPECT_THAT(get_problem(recompute_csv(csv, make_ols_claim("y ~ x + half | a + b", "half"))),
              HasSubstr("collinear with other regressors or the fixed effects"));
}

TEST(Iv, TooFewInstrumentsAreNamed) {
  RandomSource random;
  const std::string csv = make_csv("y,x,w,z", 30, [&](int /*row*/) {
    return fmt::format("{},{},{},{}", random.draw_normal(), random.draw_normal(), random.draw_normal(),
                       random.draw_normal());
  });
  EXPECT_THAT(get_problem(recompute_csv(csv, make_claim("iv", "y ~ 1 | x + w ~ z", "x"))),
              HasSubstr("do not identify"));
}

TEST(Logit, ALargeFitFindsTheOneRowThatATermRestsOnAndSaysHowItSearched) {
  RandomSource random;
  const std::string csv = make_csv("y,x,rare", 50'000, [&](int i) {
    const double x = random.draw_normal();
    return fmt::format("{},{},{}", i < 30 ? int{i == 7} : int{x + (2 * random.draw_normal()) > 0}, x,
                       int{i < 30});
  });
  const auto rare = recompute_csv(csv, make_claim("logit", "y ~ x + rare", "rare"))
                        .robustness.influential_row.value_or(audit::InfluentialObservation{});
  EXPECT_EQ(rare.kind, audit::InfluentialObservation::Kind::inestimable);
  EXPECT_EQ(rare.line, 9U);
  const auto robust = recompute_csv(csv, make_claim("logit", "y ~ x + rare", "x")).robustness;
  EXPECT_FALSE(robust.influential_row);
  EXPECT_FALSE(robust.is_exhaustive);
}

TEST(TTest, AMissingValueTakesOnlyItsOwnPartnerWithIt) {
  audit::Claim claim = make_claim("t-test", "y ~ g", "");
  claim.model.variant = "paired";
  const auto result = recompute_csv("y,g\n,a\n10,a\n20,a\n35,a\n1,b\n9,b\n18,b\n29,b\n", claim);
  EXPECT_EQ(get_value(result, paper::Field::n), 3);
  EXPECT_DOUBLE_EQ(get_value(result, paper::Field::estimate), 3);
}

TEST(Robustness, TheRowsAndTheClusterThatAreReportedReallyOverturnTheResult) {
  RandomSource random;
  const std::string csv = make_csv("y,x,g,row", 2000, [&](int i) {
    const double x = random.draw_normal();
    return fmt::format("{},{},g{},{}", ((i % 20 == 3 ? 0.8 : 0.03) * x) + random.draw_normal(), x, i % 20,
                       i + 1);
  });
  audit::Claim claim = make_ols_claim("y ~ x", "x", audit::Vcov::hc1);
  claim.model.cluster = "g";
  const auto full_result = recompute_csv(csv, claim);
  ASSERT_FALSE(full_result.robustness.influential_row);
  const audit::InfluentialSubset subset =
      full_result.robustness.influential_subset.value_or(audit::InfluentialSubset{});
  ASSERT_THAT(subset.count, testing::AllOf(testing::Gt(1U), testing::Le(20U)));
  const auto compute_p_without = [&](std::size_t count) {
    claim.model.subset = "TRUE";
    for (const auto row : std::span(subset.rows).first(count))
      *claim.model.subset += fmt::format(" & row != {}", row);
    return get_value(recompute_csv(csv, claim), paper::Field::p);
  };
  EXPECT_NEAR(compute_p_without(subset.count), subset.p.value_or(0), 1e-12);
  EXPECT_GE(compute_p_without(subset.count), 0.05);
  EXPECT_LT(compute_p_without(subset.count - 1), 0.05);

  const audit::ClusterInfluence clusters =
      full_result.robustness.clusters.value_or(audit::ClusterInfluence{});
  EXPECT_TRUE(clusters.is_exhaustive);
  EXPECT_EQ(clusters.influential_cluster.value_or(audit::InfluentialObservation{}).label, "g3");
  claim.model.subset = "g != 'g3'";
  EXPECT_NEAR(clusters.min.value_or(0), get_value(recompute_csv(csv, claim), paper::Field::estimate), 1e-12);
}

}  // namespace
}  // namespace referee
