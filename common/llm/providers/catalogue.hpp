// The model catalogue in policies/models.json: the providers that the broker supports, the requests that it
// allows for each, and their list prices.
#pragma once

#include "core/json/record.hpp"

namespace referee::llm {

// `input` includes `cached_input` and `cache_write`; `output` includes `reasoning_output`.
struct TokenCounts {
  std::int64_t input = 0;
  std::int64_t cached_input = 0;
  std::int64_t cache_write = 0;
  std::int64_t output = 0;
  std::int64_t reasoning_output = 0;

  TokenCounts& operator+=(const TokenCounts& other);
};

// Price multipliers for a request with more than `input_token_threshold` input tokens.
struct LongContextPricing {
  std::int64_t input_token_threshold = 0;
  double input_factor = 1;
  double output_factor = 1;
  REFEREE_RECORD(JsonField("above", input_token_threshold), JsonField("input_factor", input_factor),
                 JsonField("output_factor", output_factor))
};

// Prices in US dollars per million tokens.
struct Price {
  double input = 0;
  double cached_input = 0;
  double cache_write = 0;
  double output = 0;
  std::optional<LongContextPricing> long_context;
  REFEREE_RECORD(JsonField("input", input), JsonField("cached_input", cached_input),
                 JsonField("cache_write", cache_write), JsonField("output", output),
                 JsonField("long_context", long_context))

  [[nodiscard]] bool is_long_context(const TokenCounts& tokens) const {
    return long_context && tokens.input > long_context->input_token_threshold;
  }
  // Returns the cost in US dollars of a single request that used `tokens`.
  [[nodiscard]] double compute_request_usd(const TokenCounts& tokens) const;
};

// How the broker forwards requests to one provider, and which requests it accepts.
struct Provider {
  std::string origin;                // scheme and host of the API
  std::vector<std::string> targets;  // allowed HTTP request targets
  std::string key_header;            // its value is `key_prefix` followed by the API key
  std::string key_prefix;
  // The environment variable that the provider's client reads by default. Its value is redacted from output
  // and is never used as the key.
  std::string client_key_variable;
  std::vector<std::string> forwarded_headers;
  std::vector<std::string> returned_headers;
  std::string effort_pointer;      // JSON pointer to the reasoning effort in a request
  bool stores_by_default = false;  // if true, a request must set `store` to false
  std::vector<std::string> forbidden_fields;
  std::vector<std::string> client_tools;    // tool types that the client executes, not the provider
  std::vector<std::string> research_tools;  // prefixes of the tool types allowed for web research
  std::optional<double> usd_per_search;
  std::optional<std::string> default_model;
  std::map<std::string, Price> prices;  // by model name
  Price fallback_price;
  REFEREE_RECORD(JsonField("origin", origin), JsonField("targets", targets),
                 JsonField("key_header", key_header), JsonField("key_prefix", key_prefix),
                 JsonField("ambient_key", client_key_variable),
                 JsonField("forwarded_headers", forwarded_headers),
                 JsonField("returned_headers", returned_headers), JsonField("effort_at", effort_pointer),
                 JsonField("stores_by_default", stores_by_default),
                 JsonField("forbidden_fields", forbidden_fields), JsonField("client_tools", client_tools),
                 JsonField("research_tools", research_tools), JsonField("usd_per_search", usd_per_search),
                 JsonField("default_model", default_model), JsonField("prices", prices),
                 JsonField("unlisted_price", fallback_price))

  // Returns the price of `model`, or `fallback_price` if `prices` does not list it.
  [[nodiscard]] const Price& get_price(const std::string& model) const;
};

struct ModelCatalogue {
  std::map<std::string, Provider> providers;
  std::vector<std::string> hosted_types;   // prefixes of the types that run or are stored at a provider
  std::vector<std::string> premium_tiers;  // service tiers above list price, which the broker rejects
  REFEREE_RECORD(JsonField("providers", providers), JsonField("hosted_types", hosted_types),
                 JsonField("dear_tiers", premium_tiers))
};

// Loads the catalogue on the first call and caches it.
const ModelCatalogue& get_model_catalogue();

}  // namespace referee::llm
