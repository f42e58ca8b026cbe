// Limits on the provider usage of one review pass, which the broker enforces.
#pragma once

#include "core/cli/tool.hpp"
#include "core/json/record.hpp"

namespace referee::llm {

struct UsageLimits {
  std::uint64_t max_requests = 250;
  std::uint64_t max_tokens = 20'000'000;
  double max_usd = 30;
  double idle_timeout_seconds = 600;
  REFEREE_RECORD(JsonField("requests", max_requests), JsonField("tokens", max_tokens),
                 JsonField("usd", max_usd), JsonField("silent_seconds", idle_timeout_seconds))

  // Uses the default of each limit whose flag is absent from `args`.
  static UsageLimits from_args(const Args& args);
  // Returns command-line flags that from_args() parses back into these limits.
  [[nodiscard]] std::vector<std::string> to_flags() const;
};

// Returns `options` followed by the options that from_args() reads.
std::vector<Option> add_usage_limit_options(std::vector<Option> options);

struct UsageLimitNames {
  std::string_view rejection_reason;  // stored as a key of `refusals` in the broker's summary
  std::string_view flag;
};
inline constexpr UsageLimitNames kRequestLimit{"request ceiling reached", "--max-requests"};
inline constexpr UsageLimitNames kTokenLimit{"token ceiling reached", "--max-tokens"};
inline constexpr UsageLimitNames kSpendLimit{"spend ceiling reached", "--max-spend"};

}  // namespace referee::llm
