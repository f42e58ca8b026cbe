#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace referee::system {

// Header fields in order, including duplicates. Received names are in lower case.
using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

// Returns nullopt unless `name` occurs exactly once, because two parsers could choose different duplicates.
inline std::optional<std::string> find_unique_header(const HttpHeaders& headers, std::string_view name) {
  std::optional<std::string> found;
  for (const auto& [key, value] : headers) {
    if (key != name) continue;
    if (found) return std::nullopt;
    found = value;
  }
  return found;
}

}  // namespace referee::system
