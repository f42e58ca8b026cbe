#include <gtest/gtest.h>

#include "proof/comparison/judgement.hpp"

namespace referee {
namespace {

TEST(ParseJudgement, ReportsMalformedLineAsUnjudged) {
  const std::string done_line = R"(["done","","",""])";
  ASSERT_TRUE(proof::parse_judgement(done_line, {}).diagnostics.empty());
  for (const std::string line : {R"(["axiom","a"])", R"(["new","a","",""])", R"(["sorry","a)", "[]", "1"}) {
    for (const auto& judge_output :
         {fmt::format("{}\n{}", line, done_line), fmt::format("{}\n{}", done_line, line)}) {
      const auto diagnostics = proof::parse_judgement(judge_output, {}).diagnostics;
      ASSERT_EQ(diagnostics.size(), 1U) << judge_output;
      EXPECT_EQ(diagnostics[0].code, "proof.unjudged");
    }
  }
}

}  // namespace
}  // namespace referee
