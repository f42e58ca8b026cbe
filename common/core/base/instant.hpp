// A UTC timestamp with millisecond precision.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace referee::inline core {

class Instant {
 public:
  static constexpr std::string_view kDescription = "a time such as 2027-01-31T09:00:00Z";

  Instant() = default;
  static Instant from_unix_seconds(std::int64_t seconds) { return Instant(seconds * 1000); }
  static Instant now();
  static std::optional<Instant> parse(std::string_view text);

  // Returns YYYY-MM-DDTHH:MM:SSZ, with milliseconds only if they are nonzero.
  [[nodiscard]] std::string str() const;
  [[nodiscard]] std::string format_date() const { return str().substr(0, 10); }
  [[nodiscard]] Instant truncate_to_seconds() const { return from_unix_seconds(to_unix_seconds()); }
  [[nodiscard]] std::int64_t to_unix_seconds() const { return milliseconds_ / 1000; }
  [[nodiscard]] double get_seconds_since(Instant earlier) const {
    return static_cast<double>(milliseconds_ - earlier.milliseconds_) / 1000;
  }
  auto operator<=>(const Instant&) const = default;

 private:
  explicit Instant(std::int64_t milliseconds) : milliseconds_(milliseconds) {}
  std::int64_t milliseconds_ = 0;
};

// Returns the timestamp to store in packets: SOURCE_DATE_EPOCH if it is set, otherwise the current time.
Instant get_packet_time();

}  // namespace referee::inline core
