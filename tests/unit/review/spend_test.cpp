#include "review/spend.hpp"

#include "../support.hpp"

namespace referee {
namespace {

// Each of `turns` is a JSON object that overrides counts of the default usage.
Json make_test_spend(const std::vector<std::string>& turns, const std::string& model = "codex:gpt-5.6-sol") {
  review::EngineCall call{.step = SafeName("a"), .number = 1};
  for (const auto& turn : turns) {
    Json& usage =
        call.turns.emplace_back(parse_json(R"({"input_tokens": 272000, "cached_input_tokens": 100000,
        "cache_write_input_tokens": 72000, "output_tokens": 10000, "reasoning_output_tokens": 10000})",
                                           "test"));
    const Json overrides = parse_json(turn, "test");
    for (const auto& [key, value] : overrides.get_members()) usage.set(key, value);
  }
  return review::make_spend_record(model, {&call, 1}, {&call, 1});
}

TEST(Spend, ReportsCostOnlyIfItIsExact) {
  EXPECT_THAT(review::format_spend(make_test_spend({"{}"})), HasSubstr("$1.30"));
  EXPECT_THAT(review::format_spend(make_test_spend({R"({"total_tokens": 282000})"})), HasSubstr("$1.30"));
  EXPECT_THAT(review::format_spend(make_test_spend({R"({"input_tokens": 272001})"})),
              HasSubstr("long-context"));
  for (const Json& record :
       {make_test_spend({}), make_test_spend({"{}", "{}"}), make_test_spend({"{}"}, "codex:other"),
        make_test_spend({"{}"}, "claude:gpt-5.6-sol")})
    EXPECT_THAT(review::format_spend(record), HasSubstr("no dollar figure"));
}

TEST(Spend, OmitsCostIfTheBrokerCountedMoreTokens) {
  Json record = make_test_spend({"{}"});
  record.find("passes")->get_if<Json::Array>()->front().set(
      "broker", parse_json(R"({"input_tokens": 300000})", "test"));
  EXPECT_THAT(review::format_spend(record), HasSubstr("300000 tokens in and 10000 out; no dollar figure"));
}

TEST(Spend, RecordsTheStatusOfUnusableUsage) {
  const auto get_usage_status = [](const Json& record) {
    return record["passes"].get_items().front()["usage_status"].get_string();
  };
  EXPECT_EQ(get_usage_status(make_test_spend({})), "unavailable");
  EXPECT_EQ(get_usage_status(make_test_spend({"{}", "{}"})), "multiple");
  for (const auto* overrides : {R"({"output_tokens": 10000.0})", R"({"cached_input_tokens": -1})",
                                R"({"cached_input_tokens": 200001})", R"({"reasoning_output_tokens": 10001})",
                                R"({"total_tokens": null})"})
    EXPECT_EQ(get_usage_status(make_test_spend({overrides})), "invalid") << overrides;
}

// `replay` compares a stored spend.json with the one that it derives, so absent and null keys both matter.
TEST(Spend, WritesDiscardKeysOnlyForDiscardedCalls) {
  const std::vector<review::EngineCall> calls{
      {.step = SafeName("a"), .number = 1},
      {.step = SafeName("b"), .number = 2, .error_code = "engine.failed", .turns = {Json::make_object()}}};
  const Json record = review::make_spend_record("m", std::span(calls).first(1), calls);
  EXPECT_EQ(write_json(record, JsonLayout::line),
            R"({"schema_version":2,"model":"m","measured_at":"1970-01-01T00:00:00Z","passes":[)"
            R"({"step":"a","usage_status":"unavailable",)"
            R"("usage_reason":"the engine reported no usage for a completed turn","turns":[]},)"
            R"({"step":"b","usage_status":"invalid","usage_reason":"the usage has no valid input_tokens",)"
            R"("turns":[{}],"discarded":"engine.failed","model":"checklist:fixed-rules"}]})");
}

}  // namespace
}  // namespace referee
