#include "proof/project/ilean_index.hpp"

#include "../support.hpp"

namespace referee {
namespace {

// Returns the 1-based line range of the theorem `A.t`, or "none".
std::string locate_theorem(std::string_view ilean) {
  proof::ProofReport report{.comparator = {.theorem_names = {"A.t"}}};
  proof::read_ilean_index(ilean, "namespace A\n/-- Doc. -/\ntheorem t : True :=\n  sorry\n", report);
  const auto& locations = report.challenge.declarations;
  return locations.empty() ? "none" : fmt::format("{}-{}", locations[0].first_line, locations[0].last_line);
}

TEST(ReadIleanIndex, LocatesADeclaration) {
  EXPECT_EQ(locate_theorem(R"({"decls": {"A.t": [1, 0, 3, 7, 2, 8, 2, 9]}})"), "2-4");
}

TEST(ReadIleanIndex, FallsBackToTheDefinitionInReferences) {
  EXPECT_EQ(
      locate_theorem(R"({"references": {"{\"c\":{\"n\":\"A.t\"}}": {"definition": [2, 8, 2, 9, "x"]}}})"),
      "2-3");
}

TEST(ReadIleanIndex, IgnoresARangeThatIsOutOfBoundsOrHasAnotherName) {
  for (const auto* range :
       {"[]", "[1, 0, 3, 7]", "[1, 0, 99, 7, 2, 8, 2, 9]", "[1, 0, 3, 7, 99, 8, 99, 9]",
        "[3, 0, 1, 7, 2, 8, 2, 9]", "[1, 0, 3, 7, 2, 9, 2, 8]", "[1, 0, 3, 7, 2, 0, 2, 7]"})
    EXPECT_EQ(locate_theorem(fmt::format(R"({{"decls": {{"A.t": {}}}}})", range)), "none") << range;
}

}  // namespace
}  // namespace referee
