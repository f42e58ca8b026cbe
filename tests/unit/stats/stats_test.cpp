#include <cmath>
#include <random>

#include "../fits.hpp"
#include "audit/recompute/claim_spec.hpp"
#include "core/base/text.hpp"
#include "stats/design/design.hpp"

namespace referee {
namespace {

TEST(Csv, ReadsAFileHoweverItWasSaved) {
  for (const auto* csv : {
           "x,y\n1,1.5\n2,2.5\n3,1004.5\n",
           "\xEF\xBB\xBFx,y\r\n1,1.5\r\n2,2.5\r\n3,1004.5",
           "x,y\r1,1.5\r2,2.5\r3,1004.5\r",
           "X;Y\n1;1,5\n2;2,5\n3;1.004,5\n",
           "x\ty\n1\t+1.5\n\n\t\n2\t2.5\n3\t1 004.5\n\n",
           "Table 1: y, by x\n\n\"x\",\"y\",\n\"1\", 1.5 ,\n2,\"2.5\",\n3,\"1,004.5\",\n",
           "\"x\",\"y\"\n\"a\",1,1.5\n\"b\",2,2.5\n\"c\",3,1004.5\n",
           "note,y,x\n\"two\nlines, \"\"quoted\"\"\",1.5,1\n5\" nail,2.5,2\n\xE9,1004.5,3\n",
           "x,y\n1,1.5\n2,2.5\n3,1004.5\n4,\n5,NA\n6,.\n7,#N/A\nnan,8\n",
       }) {
    const audit::Recomputation result = recompute_csv(csv);
    EXPECT_NEAR(get_value(result, paper::Field::estimate), 501.5, 1e-9) << csv << get_problem(result);
    EXPECT_EQ(get_value(result, paper::Field::n), 3) << csv;
  }
}

TEST(Csv, NamesTheLineOfWhatItCannotRead) {
  EXPECT_THAT(get_problem(recompute_csv("x,y\n1,2\n\n2,three\n3,4\n")),
              HasSubstr("Line 4 of d.csv has `three` in the column `y`"));
  EXPECT_THAT(get_problem(recompute_csv("x,y\n5%,2\n6%,3\n8%,4\n")), HasSubstr("Line 2 of d.csv has `5%`"));
  EXPECT_THAT(get_problem(recompute_csv("x,y\n\"1,200\",2\n\"2,500\",3\n900,4\n")),
              HasSubstr("thousands or for decimals"));
  EXPECT_THAT(get_problem(recompute_csv("x,y\n1,2\n2,3,5\n")), HasSubstr("Line 3 of d.csv has 3 fields"));
  EXPECT_THAT(get_problem(recompute_csv("x,y\n1,2\n2\n")), HasSubstr("Line 3 of d.csv has 1 field"));
  EXPECT_THAT(get_problem(recompute_csv("x,y\n1,\"2\n2,3\n")), HasSubstr("Line 2 of d.csv has a quote"));
  EXPECT_THAT(get_problem(recompute_csv("x,y,x\n1,2,3\n")), HasSubstr("2 columns called `x`"));
}

TEST(Csv, GivesAResultOrAReasonWhenCutShortAtAnyByte) {
  const std::string csv = "\"x\";y;g\r\n1;2,5;\"a;\"\"b\"\r\n2;3;c\r\n4;4;c\r\n";
  for (std::size_t size = 0; size <= csv.size(); ++size) {
    const audit::Recomputation result = recompute_csv(csv.substr(0, size));
    EXPECT_NE(result.problem.has_value(), result.values[paper::Field::estimate].has_value()) << size;
  }
}

TEST(Csv, ALineBreakInQuotesDoesNotSplitALargeFile) {
  std::string csv = "x,note,y\n";
  for (int i = 0; i < 3000; ++i)
    csv += fmt::format("{},\"{}\n9,9,9\n\",{}\n", i, std::string(1000, 'n'), 3 * i);
  EXPECT_EQ(get_value(recompute_csv(csv), paper::Field::n), 3000);
  EXPECT_NEAR(get_value(recompute_csv(csv), paper::Field::estimate), 3, 1e-12);
}

std::vector<std::string> list_design_columns(const std::string& formula) {
  const data::Table table =
      data::read_table(data::DataFile::make_in_memory("d.csv", "y,x,g,my z\n1,2,b,1\n2,3,a,0\n3,5,B,1\n"),
                       {{"y", "x", "g", "my z"}});
  const languages::ParsedModel model = audit::parse_model(make_ols_claim(formula, "").model);
  const stats::ModelSpec spec = model.make_spec();
  return stats::Design(model.build_frames(table).at(0), spec, spec.regressors).list_names();
}

TEST(Formula, NamesColumnsAsRDoes) {
  EXPECT_THAT(list_design_columns("y ~ x*g"), ElementsAre("(Intercept)", "x", "ga", "gb", "x:ga", "x:gb"));
  EXPECT_THAT(list_design_columns("y ~ x:g + `my z` - 1"), ElementsAre("`my z`", "x:gB", "x:ga", "x:gb"));
  EXPECT_THAT(list_design_columns("y~I( x ^ 2/10+.5 )+log(x*2)"),
              ElementsAre("(Intercept)", "I(x^2/10 + 0.5)", "log(x * 2)"));
  EXPECT_THAT(list_design_columns("y ~ 0 + factor(x) + I(x > 2)"),
              ElementsAre("factor(x)2", "factor(x)3", "factor(x)5", "I(x > 2)TRUE"));
}

TEST(Formula, AMistakeHasAPosition) {
  EXPECT_THAT(get_error_message([] { list_design_columns("y ~ x + "); }), HasSubstr("position 9"));
  EXPECT_THAT(get_error_message([] { list_design_columns("y ~ lg(x)"); }),
              HasSubstr("position 5, the function `lg` is not supported; did you mean `log`?"));
  EXPECT_THAT(get_error_message([] { list_design_columns("y ~ " + std::string(100'000, '(')); }),
              HasSubstr("nests deeper"));
  EXPECT_THAT(get_error_message([] { list_design_columns("y ~ (a+b+c+d+e+f+g+h+i+j+k+l+m+n+o)^15"); }),
              StartsWith("model.too_wide"));
  const std::string wide = "(a+b+c+d+e+f+g+h+i+j+k+l)^12";
  EXPECT_THAT(get_error_message([&] { list_design_columns("y ~ " + wide + ":" + wide); }),
              HasSubstr("too many interactions"));
  EXPECT_THAT(get_error_message([] { list_design_columns("y ~ g - offset(x)"); }),
              HasSubstr("position 9, an offset is subtracted"));
  for (const auto* formula : {"y ~ g %in% offset(x)", "y ~ offset(x)/g", "y ~ 1*x"})
    EXPECT_THAT(get_error_message([&] { list_design_columns(formula); }),
                HasSubstr("joins an offset or the intercept"));
}

TEST(Formula, AddsEachDistinctOffsetOnceHoweverManyThereAre) {
  const auto compute_slope = [](const std::string& formula) {
    return get_value(recompute_csv("x,y\n1,3\n2,5\n3,7\n", make_ols_claim(formula, "x")),
                     paper::Field::estimate);
  };
  EXPECT_NEAR(compute_slope("y ~ x + offset(x) + offset( x )"), 1, 1e-9);
  std::string formula = "y ~ x + offset(x)";
  for (int i = 0; i < 30'000; ++i) formula += fmt::format(" + offset({})", i % 2 == 0 ? i + 1 : -i);
  EXPECT_NEAR(compute_slope(formula), 1, 1e-9);
}

TEST(Ols, NamesCollinearityOnlyWhereItMatters) {
  const std::string csv = "y,x,a,b\n1,1,1,0\n3,2,0,1\n2,3,1,0\n5,4,0,1\n4,6,1,0\n";
  EXPECT_THAT(get_problem(recompute_csv(csv, make_ols_claim("y ~ a + b + x", "a"))), HasSubstr("collinear"));
  const auto with_dummy_trap = recompute_csv(csv, make_ols_claim("y ~ a + b + x", "x"));
  EXPECT_NEAR(get_value(with_dummy_trap, paper::Field::std_error),
              get_value(recompute_csv(csv, make_ols_claim("y ~ a + x", "x")), paper::Field::std_error),
              1e-12);
}

TEST(Ols, AnExactFitHasNoTest) {
  const auto result = recompute_csv("x,y\n1,0.3\n2,0.6\n3,0.9\n4,1.2\n");
  EXPECT_NEAR(get_value(result, paper::Field::estimate), 0.3, 1e-14);
  EXPECT_FALSE(result.values[paper::Field::p]);
  EXPECT_FALSE(result.robustness.influential_row);
}

TEST(Ols, ItsErrorBoundCoversTheTruthOnAnIllConditionedFit) {
  std::string csv = "x,y\n";
  for (int x = 1000; x <= 1020; ++x) csv += fmt::format("{},{}\n", x, 1 + x + (x * x) + (x * x * x));
  const auto result = recompute_csv(csv, make_ols_claim("y ~ x + I(x^2) + I(x^3)", "x"));
  EXPECT_LE(std::abs(get_value(result, paper::Field::estimate) - 1),
            result.uncertainty[paper::Field::estimate].value_or(0));
}

TEST(LeaveOneOut, OnlyTheTermThatRestsOnOneRowIsInestimable) {
  const std::string csv = "y,x,only\n1.1,1,0\n2,2,0\n2.9,3,0\n4.1,4,0\n5,5,0\n6,6,0\n9,4,1\n";
  const auto dependent = recompute_csv(csv, make_ols_claim("y ~ x + only", "only")).robustness;
  EXPECT_EQ(dependent.influential_row.value_or(audit::InfluentialObservation{}).kind,
            audit::InfluentialObservation::Kind::inestimable);
  EXPECT_EQ(dependent.influential_row.value_or(audit::InfluentialObservation{}).line, 8U);
  const auto other = recompute_csv(csv, make_ols_claim("y ~ x + only", "x")).robustness;
  EXPECT_FALSE(other.influential_row);
  EXPECT_EQ(other.loo_undefined, 1U);
}

TEST(LeaveOneOut, StaysExactAtALeverageOfAlmostOne) {
  const auto crossing = recompute_csv("x,y\n1,3\n2,1\n3,2\n4,1\n100000000,100000000\n")
                            .robustness.influential_row.value_or(audit::InfluentialObservation{});
  EXPECT_NEAR(crossing.estimate.value_or(0), -0.5, 1e-6);
}

// The verdict's rule, applied to n real refits.
bool is_fragile_by_refitting(const std::vector<std::string>& lines, const audit::Claim& claim,
                             const audit::Recomputation& full_result) {
  const bool is_significant = get_value(full_result, paper::Field::p) < 0.05;
  const double scale = std::max(std::abs(get_value(full_result, paper::Field::estimate)),
                                get_value(full_result, paper::Field::std_error));
  bool fragile = false;
  for (std::size_t row = 1; row < lines.size(); ++row) {
    auto remaining_lines = lines;
    remaining_lines.erase(remaining_lines.begin() + static_cast<std::ptrdiff_t>(row));
    const auto refit = recompute_csv(join(remaining_lines, "\n"), claim);
    const double shift =
        std::abs(get_value(refit, paper::Field::estimate) - get_value(full_result, paper::Field::estimate));
    fragile = fragile || (get_value(refit, paper::Field::p) < 0.05) != is_significant ||
              (is_significant && shift >= 0.2 * scale);
    if (const auto& crossing = full_result.robustness.influential_row; crossing && crossing->row == row) {
      EXPECT_NEAR(crossing->p.value_or(NAN), get_value(refit, paper::Field::p), 1e-7);
    }
  }
  return fragile;
}

TEST(LeaveOneOut, AgreesWithRefittingForEveryKindOfError) {
  std::mt19937 random(7);
  std::normal_distribution<double> normal;
  std::student_t_distribution<double> heavy_tailed(2);
  int fragile = 0;
  constexpr int kTrials = 350;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::vector<std::string> lines{"y,x,z,g,h"};
    const int rows = 8 + (trial % 50);
    for (int row = 0; row < rows; ++row) {
      const double x = trial % 2 == 0 ? normal(random) : heavy_tailed(random);
      const double z = heavy_tailed(random);
      lines.push_back(fmt::format("{},{},{},{},{}", (2.5 * x / std::sqrt(rows)) + normal(random), x, z,
                                  random() % 9, random() % 3));
    }
    audit::Claim claim = make_ols_claim(rows > 20 && trial % 3 == 0 ? "y ~ x + z | g + h" : "y ~ x + z", "x",
                                        static_cast<audit::Vcov>(trial % 7));
    if (claim.vcov == audit::Vcov::cluster) claim.model.cluster = "g";
    const auto full_result = recompute_csv(join(lines, "\n"), claim);
    ASSERT_EQ(full_result.robustness.influential_row.has_value(),
              is_fragile_by_refitting(lines, claim, full_result))
        << trial;
    fragile += full_result.robustness.influential_row ? 1 : 0;
  }
  EXPECT_GT(fragile, kTrials / 5);
  EXPECT_LT(fragile, kTrials * 4 / 5);
}

TEST(Recompute, ReadsEachFileOnce) {
  int read_count = 0;
  const std::array claims{make_ols_claim("y ~ x", "x"), make_ols_claim("x ~ y", "y"),
                          make_ols_claim("y ~ x", "(Intercept)")};
  const auto results = audit::recompute_claims(claims, [&](const RelativePath&) {
                         return ++read_count, data::DataFile::make_in_memory("d.csv", "x,y\n1,2\n2,3\n3,5\n");
                       }).first.results;
  EXPECT_EQ(read_count, 1);
  EXPECT_NEAR(get_value(results.at(2), paper::Field::estimate), 1.0 / 3, 1e-12);
}

}  // namespace
}  // namespace referee
