#include "audit/canary/value_changes.hpp"

#include <gtest/gtest.h>

namespace referee::audit {
namespace {

ComputedTable make_descriptive_table(double wage_mean, double age_mean, double hours_mean = 38.2) {
  return {.file = "stdout",
          .columns = {"mean", "n"},
          .rows = {{"wage", {wage_mean, 240}}, {"age", {age_mean, 240}}, {"hours", {hours_mean, 240}}}};
}

ValueChange get_wage_change(const ComputedTable& changed_table, std::string_view column) {
  const std::vector first{make_descriptive_table(21.375, 40.125)};
  const std::vector changed{changed_table};
  return ValueChanges(first, changed).get_change(0, "wage", column, std::nullopt);
}

TEST(ValueChanges, ReportsValueThatMoved) {
  EXPECT_EQ(get_wage_change(make_descriptive_table(24.5, 44.5), "mean"), ValueChange::moved);
}

TEST(ValueChanges, DistinguishesCountBesideMovedValues) {
  EXPECT_EQ(get_wage_change(make_descriptive_table(24.5, 44.5), "n"), ValueChange::unchanged_in_moved_table);
}

TEST(ValueChanges, ReportsTableThatDidNotMove) {
  EXPECT_EQ(get_wage_change(make_descriptive_table(21.375, 40.125), "mean"), ValueChange::unchanged);
}

TEST(ValueChanges, IgnoresValueThatCanaryCopiedFromAnotherRow) {
  EXPECT_EQ(get_wage_change(make_descriptive_table(40.125, 40.125), "mean"), ValueChange::unchanged);
}

TEST(ValueChanges, PairsRowsByLabelAfterReordering) {
  ComputedTable reordered = make_descriptive_table(21.375, 40.125);
  std::swap(reordered.rows[0], reordered.rows[2]);
  EXPECT_EQ(get_wage_change(reordered, "mean"), ValueChange::unchanged);
}

TEST(ValueChanges, ReportsMissingRowAsUnknown) {
  ComputedTable shortened = make_descriptive_table(24.5, 44.5);
  shortened.rows.erase(shortened.rows.begin());
  EXPECT_EQ(get_wage_change(shortened, "mean"), ValueChange::unknown);
}

TEST(ValueChanges, DoesNotPairTablesIfRerunHasFewer) {
  const std::vector first{make_descriptive_table(21.375, 40.125), make_descriptive_table(1.5, 2.5)};
  const std::vector changed{first[1]};
  EXPECT_EQ(ValueChanges(first, changed).get_change(0, "wage", "mean", std::nullopt), ValueChange::unknown);
}

TEST(ValueChanges, ComparesStatisticsOfModel) {
  std::vector first{make_descriptive_table(21.375, 40.125)};
  first[0].model.emplace().statistics.emplace()["r_squared"] = 0.25;
  std::vector changed = first;
  changed[0].model.emplace().statistics.emplace()["r_squared"] = 0.125;
  EXPECT_EQ(ValueChanges(first, changed).get_change(0, "r_squared", "", std::nullopt), ValueChange::moved);
}

}  // namespace
}  // namespace referee::audit
