#include "core/base/instant.hpp"

#include <charconv>
#include <chrono>
#include <ctime>

#include "core/base/environment.hpp"
#include "core/base/error.hpp"

namespace referee::inline core {

Instant Instant::now() {
  const auto elapsed = std::chrono::system_clock::now().time_since_epoch();
  return Instant(std::chrono::duration_cast<std::chrono::milliseconds>(elapsed).count());
}

std::optional<Instant> Instant::parse(std::string_view text) {
  const std::string terminated(text);
  std::tm parts{};
  const char* remainder = strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (remainder == nullptr) return std::nullopt;
  long fraction = 0;
  if (*remainder == '.') fraction = std::strtol(remainder + 1, nullptr, 10) % 1000;
  const Instant instant((timegm(&parts) * 1000) + fraction);
  // The round trip rejects what strptime accepts but normalizes, such as 30 February.
  return instant.str() == text ? std::optional(instant) : std::nullopt;
}

std::string Instant::str() const {
  const std::time_t unix_seconds = to_unix_seconds();
  std::tm parts{};
  if (gmtime_r(&unix_seconds, &parts) == nullptr)
    throw make_internal_error(fmt::format("gmtime_r cannot convert the Unix time {}", unix_seconds));
  const auto fraction = milliseconds_ % 1000;
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", parts.tm_year + 1900, parts.tm_mon + 1,
                     parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
                     fraction == 0 ? "" : fmt::format(".{:03}", fraction));
}

Instant get_packet_time() {
  const auto epoch_text = get_environment_variable("SOURCE_DATE_EPOCH");
  if (!epoch_text) return Instant::now();
  std::uint32_t seconds = 0;
  const char* end = epoch_text->data() + epoch_text->size();
  if (const auto parsed = std::from_chars(epoch_text->data(), end, seconds);
      parsed.ptr != end || parsed.ec != std::errc{}) {
    throw make_setup_error("usage.clock", fmt::format("SOURCE_DATE_EPOCH is `{}`", *epoch_text),
                           "set it to whole seconds since 1970, or unset it");
  }
  return Instant::from_unix_seconds(seconds);
}

}  // namespace referee::inline core
