#include "core/regex/regex.hpp"

#include "../support.hpp"

namespace referee {
namespace {

TEST(Regex, NegatedTypesMatchNonAsciiCharactersWithJit) {
  for (const auto* pattern : {R"(^\S$)", R"(^\D$)", R"(^\W$)", R"(^[\S]$)", R"(^[[:alpha:]\S]$)"})
    EXPECT_EQ(Regex::compile_jit(pattern).search("—"), "—") << pattern;
}

TEST(Regex, EscapedBackslashBeforeLetterStaysLiteral) {
  EXPECT_EQ(Regex::compile_jit(R"(\\S)").search(R"(a\S)"), R"(\S)");
}

}  // namespace
}  // namespace referee
