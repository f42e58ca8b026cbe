#include "review/spend.hpp"

#include <algorithm>
#include <expected>

#include "llm/providers/broker_summary.hpp"
#include "llm/providers/catalogue.hpp"

namespace referee::review {
namespace {

constexpr int kSpendVersion = 2;

// The usage of one call. Every key is optional, because Palomar's reviewer also writes these records.
struct PassUsage {
  std::optional<std::string> step;
  std::optional<std::string> usage_status;
  std::optional<std::string> usage_reason;
  OrEmpty<std::vector<Json>> turns;  // as the engine reported them, even if they are invalid
  Json broker_summary;
  std::optional<std::string> discard_reason;
  std::optional<std::string> model;  // of a discarded call
  REFEREE_RECORD(JsonField("step", step), JsonField("usage_status", usage_status),
                 JsonField("usage_reason", usage_reason), JsonField("turns", turns),
                 JsonField("broker", broker_summary), JsonField("discarded", discard_reason),
                 JsonField("model", model))
};

struct SpendRecord {
  int schema_version = kSpendVersion;
  std::optional<std::string> model;
  std::optional<std::string> measured_at;
  Json passes;       // an array of PassUsage in version 2
  Json total_usage;  // only in version 1
  REFEREE_RECORD(JsonField("schema_version", schema_version), JsonField("model", model),
                 JsonField("measured_at", measured_at), JsonField("passes", passes),
                 JsonField("usage", total_usage))
};

Json erase_null_members(Json object, std::initializer_list<std::string_view> keys) {
  for (const auto key : keys) {
    if (object[key].is_null()) object.erase(key);
  }
  return object;
}

// The error strings are stored as `usage_reason` and compared on replay, so they must not change.
std::expected<llm::TokenCounts, std::string> parse_turn_usage(const Json& usage) {
  constexpr std::int64_t kMaxTokens = std::int64_t{1} << 48;
  llm::TokenCounts tokens;
  for (const auto& [name, field] : {std::pair{"input_tokens", &tokens.input},
                                    {"cached_input_tokens", &tokens.cached_input},
                                    {"cache_write_input_tokens", &tokens.cache_write},
                                    {"output_tokens", &tokens.output},
                                    {"reasoning_output_tokens", &tokens.reasoning_output}}) {
    const auto* count = usage[name].get_if<std::int64_t>();
    if (count == nullptr || *count < 0 || *count > kMaxTokens)
      return std::unexpected(fmt::format("the usage has no valid {}", name));
    *field = *count;
  }
  if (tokens.cached_input + tokens.cache_write > tokens.input)
    return std::unexpected("the cache's tokens exceed the input");
  if (tokens.reasoning_output > tokens.output)
    return std::unexpected("the reasoning tokens exceed the output");
  if (const Json* total = usage.find("total_tokens");
      total != nullptr && *total != tokens.input + tokens.output)
    return std::unexpected("total_tokens is not the input plus the output");
  return tokens;
}

PassUsage make_pass_usage(const EngineCall& call) {
  PassUsage pass{.step = call.step.str(),
                 .usage_status = "recorded",
                 .turns = {call.turns},
                 .broker_summary = call.broker_summary};
  if (call.turns.empty()) {
    pass.usage_status = "unavailable";
    pass.usage_reason = "the engine reported no usage for a completed turn";
  } else if (call.turns.size() > 1) {
    pass.usage_status = "multiple";
    pass.usage_reason = fmt::format("the engine reported {} completed turns", call.turns.size());
  } else if (const auto tokens = parse_turn_usage(call.turns.front()); !tokens) {
    pass.usage_status = "invalid";
    pass.usage_reason = tokens.error();
  }
  return pass;
}

// Returns the cost of `pass` in US dollars, or the reason that it is not known exactly.
//
// A turn sums many requests, but the long-context price applies per request. The cost is therefore exact only
// if the whole turn is below the long-context threshold.
std::expected<double, std::string> compute_exact_usd(const std::string& model, const PassUsage& pass) {
  constexpr std::string_view kCodexPrefix = "codex:";
  const auto& prices = llm::get_model_catalogue().providers.at("openai").prices;
  const auto price =
      model.starts_with(kCodexPrefix) ? prices.find(model.substr(kCodexPrefix.size())) : prices.end();
  if (price == prices.end()) return std::unexpected(fmt::format("no exact price is known for {}", model));
  const std::string step = pass.step.value_or("");
  const auto tokens = parse_turn_usage(pass.turns.size() == 1 ? pass.turns.front() : Json());
  if (pass.usage_status != "recorded" || !tokens)
    return std::unexpected(fmt::format("the usage of `{}` was not recorded", step));
  // Codex omits the usage of a request that it retried.
  const auto broker = llm::parse_broker_summary(pass.broker_summary);
  if (broker.input_tokens > tokens->input || broker.output_tokens > tokens->output)
    return std::unexpected(fmt::format("the broker counted more for `{}` than the engine reported", step));
  if (price->second.is_long_context(*tokens))
    return std::unexpected(fmt::format("`{}` may have had a request at the long-context price", step));
  return price->second.compute_request_usd(*tokens);
}

// Returns 0 if `key` is absent or not a number.
double get_token_count(const Json& usage, std::string_view key) {
  return usage[key].get_number().value_or(0);
}

// Returns the larger of the engine's and the broker's counts for `key`.
double count_pass_tokens(const PassUsage& pass, std::string_view key) {
  double engine_count = 0;
  for (const auto& usage : pass.turns) engine_count += get_token_count(usage, key);
  return std::max(engine_count, get_token_count(pass.broker_summary, key));
}

std::expected<double, std::string> compute_total_usd(const SpendRecord& record,
                                                     std::span<const PassUsage> passes) {
  if (record.schema_version == 1) return std::unexpected("a version 1 record has no usage by turn");
  if (passes.empty()) return std::unexpected("no pass was recorded");
  double total_usd = 0;
  for (const auto& pass : passes) {
    if (pass.discard_reason && count_pass_tokens(pass, "input_tokens") == 0) continue;
    const auto usd = compute_exact_usd(pass.model.value_or(record.model.value_or("")), pass);
    if (!usd) return std::unexpected(usd.error());
    total_usd += *usd;
  }
  return total_usd;
}

}  // namespace

Json make_spend_record(const std::string& model, std::span<const EngineCall> accepted_calls,
                       std::span<const EngineCall> all_calls) {
  SpendRecord record{.model = model, .passes = Json::make_array()};
  const auto add_pass = [&](const PassUsage& pass) {
    record.passes.push_back(erase_null_members(to_json(pass), {"broker", "discarded", "model"}));
  };
  for (const auto& call : accepted_calls) add_pass(make_pass_usage(call));
  Instant last_ended_at;
  for (const auto& call : all_calls) {
    last_ended_at = std::max(last_ended_at, call.ended_at);
    if (std::ranges::contains(accepted_calls, call.number, &EngineCall::number)) continue;
    PassUsage pass = make_pass_usage(call);
    pass.discard_reason = call.error_code.value_or("not-used");
    pass.model = call.key.engine.get_model_id();
    add_pass(pass);
  }
  record.measured_at = last_ended_at.str();
  return erase_null_members(to_json(record), {"usage"});
}

std::string format_spend(const Json& document) {
  if (const Json& version = document["schema_version"]; version != 1 && version != kSpendVersion) {
    throw make_setup_error("spend.unknown_version",
                           fmt::format("`schema_version` of a spend record must be 1 or 2, got {}",
                                       write_json(version, JsonLayout::line)),
                           "name a spend.json or a submission's record");
  }
  const auto record = from_json<SpendRecord>(document, kSpendFile);
  std::vector<PassUsage> passes;
  if (record.schema_version == kSpendVersion)
    passes = from_json<std::vector<PassUsage>>(record.passes.get_items(), "`passes` of a spend record");
  const auto count_tokens = [&](std::string_view key) {
    double count = get_token_count(record.total_usage, key);
    for (const auto& pass : passes) count += count_pass_tokens(pass, key);
    return count;
  };
  const auto usd = compute_total_usd(record, passes);
  return fmt::format(
      "{}, {:.0f} tokens in and {:.0f} out; {}", record.model.value_or(""), count_tokens("input_tokens"),
      count_tokens("output_tokens"),
      usd ? fmt::format("${:.2f} at list prices", *usd) : "no dollar figure, because " + usd.error());
}

}  // namespace referee::review
