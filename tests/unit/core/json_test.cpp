#include <bit>
#include <cmath>
#include <random>

#include "../support.hpp"
#include "core/schema/schema.hpp"
#include "core/tree/inventory.hpp"

namespace referee {
namespace {

Json parse_test_json(std::string_view text) { return parse_json(text, "test"); }
std::string to_canonical_json(std::string_view text) {
  return write_json(parse_test_json(text), JsonLayout::canonical);
}

TEST(Json, FormatsNumbersByTypeAndMagnitude) {
  EXPECT_EQ(to_canonical_json("[4,4.0,-0,-0.0,1e15,1e16,1e-4,9e-5,123456789012345678901234]"),
            "[4,4.0,0,-0.0,1000000000000000.0,1e+16,0.0001,9e-05,123456789012345678901234]");
}

TEST(Json, RoundTripsEveryDouble) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const auto value = std::bit_cast<double>(random());
    if (std::isfinite(value)) {
      ASSERT_EQ(parse_test_json(write_json(value)).get_number(), value);
    }
  }
}

TEST(Json, LayoutsDifferOnlyInOrderSpacingAndEscapes) {
  const Json value = parse_test_json(R"({"z":["é😀\u007f\n"],"a":{}})");
  EXPECT_EQ(write_json(value, JsonLayout::canonical), "{\"a\":{},\"z\":[\"é😀\x7f\\n\"]}");
  EXPECT_EQ(write_json(value, JsonLayout::tree), R"({"a":{},"z":["\u00e9\ud83d\ude00\u007f\n"]})");
  EXPECT_EQ(write_json(value, JsonLayout::state_file),
            "{\n  \"z\": [\n    \"\\u00e9\\ud83d\\ude00\\u007f\\n\"\n  ],\n  \"a\": {}\n}\n");
}

TEST(Json, RejectsAmbiguousInput) {
  EXPECT_THAT(get_error_message([] { parse_test_json(R"([{"a":1,"\u0061":2}])"); }),
              StartsWith("json.duplicate_key"));
  EXPECT_THAT(get_error_message([] { parse_test_json(std::string_view("{}\0{}", 5)); }),
              StartsWith("json.syntax"));
  for (const auto* text : {"NaN", "1e999", R"("\ud800")", "{} {}", "\"\xff\""}) {
    EXPECT_THAT(get_error_message([&] { parse_test_json(text); }), StartsWith("json.syntax")) << text;
  }
}

TEST(Json, LimitsNestingDepthTo64) {
  EXPECT_EQ(get_error_message([] { parse_test_json(std::string(64, '[') + std::string(64, ']')); }),
            "accepted");
  EXPECT_THAT(get_error_message([] { parse_test_json(std::string(65, '[') + std::string(65, ']')); }),
              StartsWith("json.too_deep"));
}

TEST(Record, NamesTheInvalidField) {
  EXPECT_THAT(
      get_error_message([] { parse_record<Inventory>(R"({"files":[{"path":"../x"}]})", "list.json"); }),
      HasSubstr("in list.json, `files[0].path` must be a relative path"));
}

TEST(Schema, NamesTheFieldAndAcceptsIntegralFloatsAsIntegers) {
  const Json schema = parse_test_json(
      R"({"$defs":{"n":{"type":"integer"}},"properties":{"a":{"items":{"$ref":"#/$defs/n"}}}})");
  EXPECT_FALSE(find_schema_violation(parse_test_json(R"({"a":[4.0]})"), schema, "s"));
  EXPECT_THAT(find_schema_violation(parse_test_json(R"({"a":[1,true]})"), schema, "s").value_or(""),
              StartsWith("`a.1`"));
}

TEST(Schema, MatchesPatternsAndFormatsOnLongAndUnicodeText) {
  const Json pattern = parse_test_json(R"({"pattern":"^(?:[^\\u000a]|x)*é.$"})");
  EXPECT_FALSE(find_schema_violation(std::string(100'000, 'a') + "é😀", pattern, "s"));
  EXPECT_TRUE(find_schema_violation("é😀\n", pattern, "s"));
  EXPECT_TRUE(find_schema_violation("2026-02-29", parse_test_json(R"({"format":"date"})"), "s"));
  EXPECT_TRUE(find_schema_violation("not a uri", parse_test_json(R"({"format":"uri"})"), "s"));
}

TEST(Schema, IsRejectedIfAKeywordWouldBeIgnored) {
  for (const auto* schema :
       {R"({"prefixItems":[]})", R"({"items":{"$ref":"#","minimum":1}})", R"({"format":"email"})"}) {
    EXPECT_THAT(get_error_message([&] { find_schema_violation(1, parse_test_json(schema), "s"); }),
                StartsWith("policy.bad_schema"))
        << schema;
  }
}

}  // namespace
}  // namespace referee
