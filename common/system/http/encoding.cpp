#include "system/http/encoding.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"

namespace referee::system {

std::string percent_encode(std::string_view text, std::string_view safe_characters) {
  std::string encoded;
  for (const char c : text) {
    const bool is_safe = is_letter(c) || is_digit(c) || std::string_view("-._~").contains({&c, 1}) ||
                         safe_characters.contains({&c, 1});
    encoded += is_safe ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

}  // namespace referee::system
