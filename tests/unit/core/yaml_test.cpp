
#include "core/yaml/yaml.hpp"
#include "../support.hpp"

namespace referee {
namespace {

TEST(Yaml, PreservesScalarText) {
  const YamlNode root = parse_yaml("\xEF\xBB\xBF# note\r\nn: 0.50\r\nno: 1e3\r\n", "test");
  EXPECT_EQ(root.find("n")->text, "0.50");
  EXPECT_EQ(root.find("no")->line, 3U);
}

TEST(Yaml, RejectsAliasesDeepNestingAndASecondDocument) {
  EXPECT_THAT(get_error_message([] { parse_yaml("a: &x 1\nb: *x", "f"); }),
              StartsWith("yaml.alias: f line 2"));
  EXPECT_THAT(get_error_message([] { parse_yaml(std::string(100, '[') + std::string(100, ']'), "f"); }),
              StartsWith("yaml.too_deep"));
  EXPECT_THAT(get_error_message([] { parse_yaml("a: 1\n---\nb: 2", "f"); }), HasSubstr("second document"));
}

}  // namespace
}  // namespace referee
