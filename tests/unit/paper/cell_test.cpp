#include "paper/tables/parse_cell.hpp"
#include "scan_support.hpp"

namespace referee {
namespace {

// Returns each number of the cell as its link, bracket, name, relation, value or defect, and stars.
std::string describe_cell(std::string_view text, paper::CommaRole comma_role = paper::CommaRole::thousands) {
  const paper::TextSpan span{0, text.size()};
  std::vector<std::string> parts;
  for (const auto& number : paper::parse_cell(text, {&span, 1}, comma_role).numbers) {
    if (number.link != paper::NumberLink::none) parts.emplace_back(get_enum_name(number.link));
    parts.push_back(fmt::format("{}{}{}{}{}{}", number.bracket, number.name, number.relation,
                                number.defect ? get_enum_name(*number.defect) : number.value,
                                number.is_percent ? "%" : "", number.stars));
  }
  return join(parts, " ");
}

void expect_cells(std::initializer_list<std::pair<std::string_view, std::string_view>> cases) {
  for (const auto& [text, expected] : cases) EXPECT_EQ(describe_cell(text), expected) << text;
}

TEST(ParseCell, AttachesStarsToTheNumberBeforeThem) {
  expect_cells({{"0.46^*** (0.12)", "0.46*** (0.12"}, {"0.46 (0.12)**", "0.46 (0.12**"}, {"0.04+", "0.04+"}});
}

TEST(ParseCell, DistinguishesRangeDashFromMinusSign) {
  expect_cells({{"(1.09-1.88)", "(1.09 range (1.88"},
                {"(1.09 –1.88)", "(1.09 range (1.88"},
                {"(-0.5–-0.2)", "(-0.5 range (-0.2"},
                {"[-0.9 -0.2]", "[-0.9 [-0.2"},
                {"[-0.9, -0.2]", "[-0.9 list [-0.2"},
                {"-4.6 to -1.1", "-4.6 range -1.1"},
                {"- 0.018", "-0.018"}});
}

TEST(ParseCell, ReadsThousandsSeparatorsAndExponents) {
  expect_cells({{"1 137 239 (77)", "1137239 (77"},
                {"-$4,694.10", "-4694.10"},
                {"3.2 × 10^-5", "3.2e-5"},
                {"<2e-16", "<2e-16"}});
}

TEST(ParseCell, ReadsDecimalCommas) {
  EXPECT_EQ(describe_cell("-0,452 (1.234,5)", paper::CommaRole::decimals), "-0.452 (1234.5");
}

TEST(ParseCell, ListsMalformedNumber) { expect_cells({{"-7..607", "malformed"}, {"1.2.3", "malformed"}}); }

TEST(ParseCell, NeverDropsUnknownSign) {
  expect_cells({{"\uFFFD0.41 (0.10)", "unknown_sign (0.10"}, {"!0.41", "unknown_sign"}});
}

TEST(ParseCell, OmitsFootnoteMarksAndConfidenceLevels) {
  expect_cells({{"0.51^2", "0.51"}, {"0.51a", "0.51"}, {"1.2 (95% CI 1.1-1.4)", "1.2 (1.1 range (1.4"}});
}

TEST(ParseCell, FindsNoNumbersInText) {
  expect_cells({{"Model 1", ""}, {"2SLS", ""}, {"*p<0.1; **p<0.05", ""}, {"Equal to 1 if married", ""}});
}

}  // namespace
}  // namespace referee
