// Collects the results of doctor's checks, as JSON and as text.
#pragma once

#include "registry/state/registry.hpp"

namespace referee {

class DiagnosticReport {
 public:
  // Runs `check` and adds a row for it. `check` returns a description of what it found, or throws an Error. A
  // failure clears `is_healthy` only if `is_required`.
  void run_check(const std::string& name, bool is_required, const std::function<std::string()>& check);

  bool is_healthy = true;
  Json rows = Json::make_array();
  std::string text;
};

// Checks the repositories, tokens, signing key and queue of `registry`, without modifying them.
void check_registry(DiagnosticReport& report, const registry::Registry& registry);

}  // namespace referee
