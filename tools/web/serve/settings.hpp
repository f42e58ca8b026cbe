#pragma once

#include <chrono>

#include "core/cli/tool.hpp"

namespace referee {

struct ServeSettings {
  bool is_exposed = false;  // reachable from other machines
  std::string token;
  std::string public_url;
  bool trusts_proxy = false;
  bool runs_uploads = true;
  bool installs_dependencies = false;
  std::optional<std::string> read_with;
  std::optional<std::string> registry;
  Path directory;
  std::uint64_t max_package_bytes = std::uint64_t{200} << 20;
  std::uint64_t audits_per_minute = 8;
  std::uint64_t audits_per_day = 100;
  std::uint64_t scans_per_minute = 3;
  std::uint64_t scans_per_day = 20;
  std::uint64_t model_calls_per_day = 50;
  std::uint64_t max_concurrent_jobs = 2;
  std::uint64_t max_retained_audits = 20;  // UINT64_MAX if audits are kept until they are deleted
  double retention_seconds = 3600;         // infinite in that case
  double run_timeout_seconds = 3600;
  double heartbeat_seconds = 12;
};

inline constexpr std::uint64_t kMaxPaperBytes = std::uint64_t{15} << 20;
inline constexpr std::uint64_t kMaxBodyBytes = std::uint64_t{21} << 20;

}  // namespace referee
