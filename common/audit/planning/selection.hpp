// The scripts that a planning rule selects, before they are turned into commands.
#pragma once

#include "audit/planning/catalog.hpp"

namespace referee::audit {

struct Selection {
  std::vector<languages::Invocation> invocations;
  std::string reason;
  bool is_ordered = false;      // the package states the order, so file dependencies do not change it
  bool shares_session = false;  // consecutive R scripts run in one R session
  bool are_alternatives = false;
};

inline std::vector<languages::Invocation> make_invocations(const languages::ScriptList& scripts) {
  std::vector<languages::Invocation> invocations;
  for (const languages::Script* script : scripts) invocations.push_back({script});
  return invocations;
}

}  // namespace referee::audit
