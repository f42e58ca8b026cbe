#include "audit/schema/plots.hpp"

#include <algorithm>

#include "../support.hpp"
#include "audit/report/report.hpp"

namespace referee {
namespace {

audit::Scatter make_scatter() {
  return {.x = {1.13, 2.21, 3.34, 4.42, 9.57},
          .y = {10.3, 31.7, 22.4, 47.1, 88.9},
          .marked_index = 4,
          .fit = audit::FittedLine{4.134, 40.08, 8.9}};
}

std::string serialize_bins(const audit::Scatter& scatter) {
  return write_json(to_json(audit::bin_scatter(scatter)));
}

TEST(BinScatter, IsUnchangedBySmallChangesToTheExtremeRowsAndTheMean) {
  audit::Scatter changed = make_scatter();
  changed.x.front() += 0.2;
  changed.y.back() += 2;
  changed.fit = audit::FittedLine{4.135, 40.1, 8.9};
  EXPECT_EQ(serialize_bins(changed), serialize_bins(make_scatter()));
}

TEST(BinScatter, DoesNotDistinguishOneRowInABinFromThree) {
  audit::Scatter repeated = make_scatter();
  repeated.x.append_range(std::array{1.13, 1.13});
  repeated.y.append_range(std::array{10.3, 10.3});
  EXPECT_EQ(serialize_bins(repeated), serialize_bins(make_scatter()));
}

TEST(BinScatter, CountsEachPointInTheBinThatContainsIt) {
  const audit::BinnedScatter plot = audit::bin_scatter(make_scatter()).value_or(audit::BinnedScatter());
  EXPECT_DOUBLE_EQ(plot.x.low, 0.8);
  EXPECT_DOUBLE_EQ(plot.y.get_high(), 96);
  EXPECT_EQ(std::ranges::count(plot.density, '1'), 5);
  EXPECT_EQ(plot.marked_bin, plot.density.size() - 1);
}

TEST(BinScatter, OmitsAPlotOfFourRows) {
  EXPECT_FALSE(audit::bin_scatter({.x = {1, 2, 3, 4}, .y = {1, 2, 3, 4}}));
}

TEST(Plots, RejectsADensityOfTheWrongLength) {
  const audit::Plots plots{{{"claim", audit::BinnedScatter{.density = "11"}}}};
  EXPECT_THAT(get_error_message([&] { from_json<audit::Plots>(to_json(plots), "plots.json"); }),
              HasSubstr("for each bin"));
}

TEST(Report, DoesNotClaimRefitsThatWereNotMade) {
  audit::Ledger ledger{.verdict = audit::Verdict::reproduced};
  audit::JudgedClaim& claim = ledger.claims.emplace_back();
  claim.verdict = audit::Verdict::reproduced;
  claim.model.method = "logit";
  claim.robustness = {.is_exhaustive = false,
                      .clusters = audit::ClusterInfluence{.count = 9, .refit_count = 0}};
  const std::string page = audit::render_published_report(ledger, {});
  EXPECT_THAT(page, HasSubstr("none was refitted"));
  EXPECT_THAT(page, testing::Not(HasSubstr("most influential")));
}

}  // namespace
}  // namespace referee
