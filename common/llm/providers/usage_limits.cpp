#include "llm/providers/usage_limits.hpp"

namespace referee::llm {
namespace {

constexpr std::string_view kIdleTimeoutFlag = "--provider-timeout";

}  // namespace

std::vector<Option> add_usage_limit_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{kRequestLimit.flag, "N", "Requests to the provider in one pass (default: 250)"},
                  {kTokenLimit.flag, "N", "Input and output tokens in one pass (default: 20000000)"},
                  {kSpendLimit.flag, "USD", "Dollars in one pass, at list prices (default: 30)"},
                  {kIdleTimeoutFlag, "SECONDS", "Idle timeout of a request to the provider (default: 600)"}});
  return options;
}

UsageLimits UsageLimits::from_args(const Args& args) {
  const UsageLimits defaults;
  return {.max_requests = args.get_count(kRequestLimit.flag, defaults.max_requests),
          .max_tokens = args.get_count(kTokenLimit.flag, defaults.max_tokens),
          .max_usd = args.get_positive_number(kSpendLimit.flag, defaults.max_usd),
          .idle_timeout_seconds = args.get_positive_number(kIdleTimeoutFlag, defaults.idle_timeout_seconds)};
}

std::vector<std::string> UsageLimits::to_flags() const {
  return {fmt::format("{}={}", kRequestLimit.flag, max_requests),
          fmt::format("{}={}", kTokenLimit.flag, max_tokens), fmt::format("{}={}", kSpendLimit.flag, max_usd),
          fmt::format("{}={}", kIdleTimeoutFlag, idle_timeout_seconds)};
}

}  // namespace referee::llm
