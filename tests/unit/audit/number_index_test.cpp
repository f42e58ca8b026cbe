#include "audit/tracing/number_index.hpp"

#include "../support.hpp"

namespace referee::audit {
namespace {

bool is_found(std::string_view text, double value = -1587.0423, int last_digit = -1) {
  return NumberIndex("out", text)
      .find_number({.value = value, .last_digit = last_digit, .label = "x"})
      .has_value();
}

TEST(NumberIndex, FindsTheValueInEveryNumberFormat) {
  for (const auto* text : {"x -1587.0423***", "a,-1587.04,b", "-1.587e+03", "$-$1,587.04", "\"x\";-1587,04",
                           "b=-1587.0.", "-1587.04230000001"}) {
    EXPECT_TRUE(is_found(text)) << text;
  }
}

TEST(NumberIndex, IgnoresSimilarText) {
  for (const auto* text :
       {"1587.04", "-11587.04", "-1587.09", "-1.6e3", "1500-1587.04", "-1587.04.1", "-1587.04e3"}) {
    EXPECT_FALSE(is_found(text)) << text;
  }
}

TEST(NumberIndex, RequiresALabelAmongManyAdjacentValues) {
  std::string dump;
  for (int i = 10; i < 90; ++i) dump += fmt::format("0.{}\n", i);
  EXPECT_FALSE(is_found(dump, 0.5257, -2));
  EXPECT_TRUE(is_found(dump + "x 0.53\n", 0.5257, -2));
  EXPECT_TRUE(is_found(dump + "0.5257\n", 0.5257, -2));
}

TEST(NumberIndex, RequiresResultContextForAShortNumber) {
  for (const auto* text :
       {"x 0.51", "slope: 0.51", "0.51", "b = 0.51", "it is 0.514", "x 0.93\nother 0.5137"})
    EXPECT_TRUE(is_found(text, 0.5137, -2)) << text;
  for (const auto* text : {"R2 0.51", "loaded in 0.51 s", "x 0.93\nR2 0.514", "  x: -0.93\n0.51"})
    EXPECT_FALSE(is_found(text, 0.5137, -2)) << text;
}

}  // namespace
}  // namespace referee::audit
