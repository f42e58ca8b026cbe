#include "registry/profile/options.hpp"

namespace referee::registry {

std::vector<Option> add_engine_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"--engine", "NAME", "checklist, codex, claude or command (default: the registry's)"},
       {"--model", "NAME", "The model's full name; codex needs one"},
       {"--reasoning-effort", "LEVEL", "low, medium or high"},
       {"--command", "LINE", "The program for --engine command: prompt on stdin, one JSON object on stdout"},
       {"--policy-ref", "REF", "The branch, tag or commit of the policy (default: main)"}});
  return options;
}

std::vector<Option> make_pass_options() {
  return add_engine_options(
      {{"--max-reviews", "N", "Start at most this many reviews (default: 3)"},
       {"--pass-seconds", "N", "Start nothing after this long (default: 21600)"},
       {"--self-dispatch", "", "On GitHub: ask for another pass if this one made progress and left work"},
       {"--dispatch-depth", "N",
        "How many passes have led to this one; at 4 it asks for none (default: 0)"}});
}

}  // namespace referee::registry
