// Accumulates the usage of one review pass, and enforces its limits.
#pragma once

#include <mutex>

#include "admission.hpp"
#include "llm/providers/usage_limits.hpp"

namespace referee::review {

// Failures after which the provider may still process the request, and charge for it.
inline constexpr std::string_view kTimedOut = "upstream timeout";
inline constexpr std::string_view kCancelled = "cancelled with the pass";

// Parses the usage that one response reports.
class UsageReader {
 public:
  // `line` is one line of the event stream.
  void read_line(std::string_view line);

  std::optional<llm::TokenCounts> tokens;
  std::int64_t search_count = 0;

 private:
  void read_response(const Json& usage);
  void read_message(const Json& usage, bool is_final);

  Json message_usage_;
};

// Thread-safe. It prints its summary as a line of JSON after every change, so the reader knows the cost so
// far even if the broker is killed.
class Meter {
 public:
  Meter(const Grant& grant, const llm::UsageLimits& limits) : grant_(grant), limits_(limits) {}

  // If this returns nullopt, the caller must later call record_completion.
  std::optional<Rejection> admit_request();
  // `status` is 0 if no response arrived. `failure` is why the response was not forwarded completely.
  void record_completion(int status, const UsageReader& usage, const std::optional<std::string>& failure);
  void record_rejection(const std::string& reason);
  void finish();

 private:
  // Charges the fallback estimate for `pending_count` additional requests.
  [[nodiscard]] Json make_summary(std::uint64_t pending_count) const;
  void print_summary() const;

  const Grant& grant_;
  llm::UsageLimits limits_;
  std::mutex mutex_;
  std::uint64_t requests_ = 0;
  std::uint64_t in_flight_ = 0;
  std::uint64_t forwarded_ = 0;
  std::uint64_t without_usage_ = 0;
  std::map<std::string, std::uint64_t> rejection_counts_;
  llm::TokenCounts tokens_;
  double usd_ = 0;
  int last_status_ = 0;
};

}  // namespace referee::review
