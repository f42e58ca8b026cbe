#include "paper/document/printed.hpp"
#include "../support.hpp"

namespace referee::paper {
namespace {

using enum Agreement;

Agreement compare_printed(std::string_view printed, double value, Rounding rounding = Rounding::nearest,
                          double uncertainty = 0) {
  return parse_printed_number(printed).compare(value, uncertainty, rounding);
}

TEST(PrintedNumber, MatchesWithinHalfAUnitOfItsLastDigitAndNoFurther) {
  EXPECT_EQ(compare_printed("-2.28", -2.2849), match);
  EXPECT_EQ(compare_printed("-2.28", -2.2851), mismatch);
  EXPECT_EQ(compare_printed("-2.280", -2.2849), mismatch);
  EXPECT_EQ(compare_printed("-2.28", 2.28), mismatch);
  EXPECT_EQ(compare_printed("830", 834), mismatch);
  EXPECT_EQ(compare_printed("3.3e-08", 3.34e-8), match);
  EXPECT_EQ(compare_printed("3.3e-08", 3.36e-8), mismatch);
  EXPECT_EQ(compare_printed("0.000", 4e-4), match);
}

TEST(PrintedNumber, AnExactMidpointMayBeRoundedEitherWay) {
  EXPECT_EQ(compare_printed("0.12", 0.125), match);
  EXPECT_EQ(compare_printed("0.13", 0.125), match);
  EXPECT_EQ(compare_printed("2.68", 2.675), match);
}

TEST(PrintedNumber, TruncationGoesTowardsZero) {
  EXPECT_EQ(compare_printed("-0.06", -0.069, Rounding::truncate), match);
  EXPECT_EQ(compare_printed("-0.06", -0.059, Rounding::truncate), mismatch);
  EXPECT_EQ(compare_printed("54.26", 54.2659, Rounding::truncate), match);
}

TEST(PrintedNumber, ABoundIsNotRounded) {
  EXPECT_EQ(compare_printed("< .05", 0.0499), match);
  EXPECT_EQ(compare_printed("< .05", 0.0501), mismatch);
  EXPECT_EQ(compare_printed("≥0.1", 0.5), match);
}

TEST(PrintedNumber, IsUnresolvedWithinTheErrorBound) {
  EXPECT_EQ(compare_printed("1.00000000000000", 1 + 1e-10, Rounding::nearest, 1e-9), unresolved);
  EXPECT_EQ(compare_printed("1.00000000000000", 1, Rounding::nearest, 1e-9), unresolved);
  EXPECT_EQ(compare_printed("1.00000000000000", 1 + 1e-8, Rounding::nearest, 1e-9), mismatch);
}

TEST(PrintedNumber, ParsesTheNumberFormatsOfPapers) {
  for (const auto* text :
       {"-1587.04", "−1587.04", "-1,587.04", "-1587,04", "(-1587.04)", "= -1 587.04", "-1.58704E+03"}) {
    EXPECT_EQ(compare_printed(text, -1587.044), match) << text;
    EXPECT_EQ(compare_printed(text, -1587.046), mismatch) << text;
  }
  EXPECT_EQ(parse_printed_number("1,234", true).value, 1234);
  for (const auto* text : {"", "nan", "inf", "5%", "1.2.3", "0x10", "1e", "ns"}) {
    EXPECT_THAT(get_error_message([&] { parse_printed_number(text); }), StartsWith("claims.bad_number"))
        << text;
  }
}

}  // namespace
}  // namespace referee::paper
