#include "meter.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace referee::review {
namespace {

constexpr std::uint64_t kMaxConcurrent = 4;
// Charged for a response that reports no usage, so that omitting usage cannot evade the limits.
constexpr llm::TokenCounts kFallbackEstimate{.input = 50'000, .output = 4'000};

std::optional<std::int64_t> parse_count(const Json& value) {
  constexpr std::int64_t kMaxTokenCount = std::int64_t{1} << 40;
  const auto* count = value.get_if<std::int64_t>();
  return count != nullptr && *count >= 0 ? std::optional(std::min(*count, kMaxTokenCount)) : std::nullopt;
}

std::int64_t parse_bounded_count(std::int64_t total, const Json& part) {
  return std::min(total, parse_count(part).value_or(0));
}

}  // namespace

void UsageReader::read_line(std::string_view line) {
  constexpr std::string_view kData = "data:";
  if (!line.starts_with(kData) || !line.contains("usage")) return;
  Json event;
  try {
    event = parse_json(line.substr(kData.size()), "an event");
  } catch (const Error&) {
    return;  // the fallback estimate applies
  }
  const std::string& type = event["type"].get_string();
  if (type == "response.completed" || type == "response.incomplete" || type == "response.failed")
    read_response(event["response"]["usage"]);
  if (type == "message_start") read_message(event["message"]["usage"], false);
  if (type == "message_delta") read_message(event["usage"], true);
}

void UsageReader::read_response(const Json& usage) {
  const auto input = parse_count(usage["input_tokens"]);
  const auto output = parse_count(usage["output_tokens"]);
  if (!input || !output) return;
  const std::int64_t cached = parse_bounded_count(*input, usage["input_tokens_details"]["cached_tokens"]);
  tokens = llm::TokenCounts{
      .input = *input,
      .cached_input = cached,
      .cache_write =
          parse_bounded_count(*input - cached, usage["input_tokens_details"]["cache_write_tokens"]),
      .output = *output,
      .reasoning_output = parse_bounded_count(*output, usage["output_tokens_details"]["reasoning_tokens"])};
}

// Later values replace earlier ones. Here `input_tokens` excludes cache reads and writes.
void UsageReader::read_message(const Json& usage, bool is_final) {
  for (const auto* name : {"input_tokens", "output_tokens", "cache_read_input_tokens",
                           "cache_creation_input_tokens", "server_tool_use"}) {
    if (!usage[name].is_null()) message_usage_.set(name, usage[name]);
  }
  const auto input = parse_count(message_usage_["input_tokens"]);
  const auto output = parse_count(message_usage_["output_tokens"]);
  if (!is_final || !input || !output) return;
  const std::int64_t cached = parse_count(message_usage_["cache_read_input_tokens"]).value_or(0);
  const std::int64_t written = parse_count(message_usage_["cache_creation_input_tokens"]).value_or(0);
  tokens = llm::TokenCounts{
      .input = *input + cached + written, .cached_input = cached, .cache_write = written, .output = *output};
  search_count = parse_count(message_usage_["server_tool_use"]["web_search_requests"]).value_or(0);
}

std::optional<Rejection> Meter::admit_request() {
  const std::scoped_lock lock(mutex_);
  const auto reject = [](std::string_view reason) { return Rejection{403, std::string(reason)}; };
  if (requests_ >= limits_.max_requests) return reject(llm::kRequestLimit.first);
  if (std::cmp_greater_equal(tokens_.input + tokens_.output, limits_.max_tokens))
    return reject(llm::kTokenLimit.first);
  if (usd_ >= limits_.max_usd) return reject(llm::kSpendLimit.first);
  if (in_flight_ >= kMaxConcurrent) return reject("too many concurrent requests");
  ++requests_;
  ++in_flight_;
  print_summary();
  return std::nullopt;
}

void Meter::record_completion(int status, const UsageReader& usage,
                              const std::optional<std::string>& failure) {
  const std::scoped_lock lock(mutex_);
  --in_flight_;
  if (failure != kCancelled) last_status_ = failure ? 502 : status;
  if (failure) ++rejection_counts_[*failure];
  if (status == 200 || (status == 0 && (failure == kTimedOut || failure == kCancelled))) {
    if (!failure) ++forwarded_;
    if (!usage.tokens) ++without_usage_;
    const llm::TokenCounts used = usage.tokens.value_or(kFallbackEstimate);
    tokens_ += used;
    usd_ += grant_.provider.get_price(grant_.model).compute_request_usd(used) +
            (static_cast<double>(usage.search_count) * grant_.provider.usd_per_search.value_or(0));
  }
  print_summary();
}

void Meter::record_rejection(const std::string& reason) {
  const std::scoped_lock lock(mutex_);
  // Only the first rejection for each reason prints a summary, so a flood cannot fill the output.
  if (++rejection_counts_[reason] == 1) print_summary();
}

void Meter::finish() {
  const std::scoped_lock lock(mutex_);
  print_summary();
}

Json Meter::make_summary(std::uint64_t pending_count) const {
  llm::TokenCounts tokens = tokens_;
  double usd = usd_;
  for (std::uint64_t i = 0; i < pending_count; ++i) {
    tokens += kFallbackEstimate;
    usd += grant_.provider.get_price(grant_.model).compute_request_usd(kFallbackEstimate);
  }
  const Json limits = Json::make_object({{"max_requests", limits_.max_requests},
                                         {"max_total_tokens", limits_.max_tokens},
                                         {"max_spend_usd", limits_.max_usd}});
  return Json::make_object({{"schema_version", 1},
                            {"model", grant_.model},
                            {"requests", requests_},
                            {"forwarded_requests", forwarded_},
                            {"refusals", to_json(rejection_counts_)},
                            {"input_tokens", tokens.input},
                            {"cached_input_tokens", tokens.cached_input},
                            {"output_tokens", tokens.output},
                            {"reasoning_output_tokens", tokens.reasoning_output},
                            {"responses_without_usage", without_usage_ + pending_count},
                            {"estimated_usd", std::round(usd * 1e6) / 1e6},
                            {"limits", limits}});
}

void Meter::print_summary() const {
  print(write_json(Json::make_object({{"summary", make_summary(0)},
                                      {"if_ended_now", make_summary(in_flight_)},
                                      {"last_status", last_status_}}),
                   JsonLayout::line) +
        '\n');
}

}  // namespace referee::review
