// Pure functions that decide which requests the broker forwards.
#pragma once

#include "llm/providers/catalogue.hpp"
#include "system/http/server.hpp"

namespace referee::review {

inline constexpr std::uint64_t kMaxRequestBytes = std::uint64_t{16} << 20;

// What the client of one review pass is authorized to request.
struct Grant {
  const llm::Provider& provider;
  std::string capability;
  std::string model;
  std::optional<std::string> effort;
  bool research = false;
};

struct Rejection {
  int status;
  std::string reason;  // from a fixed list, so it never contains the client's text
};

std::optional<Rejection> check_head(const Grant& grant, const system::HttpRequest& request);
std::optional<Rejection> check_body(const Grant& grant, std::string_view bytes);

}  // namespace referee::review
