#pragma once

#include "core/json/or_empty.hpp"

namespace referee::llm {

// A read-only view of the usage summary that the broker reports. Call records store the original document,
// which has more fields.
struct BrokerSummary {
  std::optional<std::int64_t> request_count;
  OrEmpty<std::map<std::string, std::int64_t>> rejection_counts;  // by reason
  std::optional<std::int64_t> input_tokens;
  std::optional<std::int64_t> output_tokens;
  REFEREE_RECORD(JsonField("requests", request_count), JsonField("refusals", rejection_counts),
                 JsonField("input_tokens", input_tokens), JsonField("output_tokens", output_tokens))
};

// Returns an empty summary if `document` is null, as it is for an engine that has no broker.
inline BrokerSummary parse_broker_summary(const Json& document) {
  return document.is_null() ? BrokerSummary() : from_json<BrokerSummary>(document, "the broker's summary");
}

}  // namespace referee::llm
