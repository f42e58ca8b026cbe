#pragma once

#include "core/base/error.hpp"
#include "core/json/record.hpp"

namespace referee::audit {

// The version of the rules that derived a ledger. A build contains only its own rules, so it can load a
// ledger of an older version but cannot derive it again.
struct VerdictRules {
  // Increment in any release that derives a different verdict from the same evidence.
  static constexpr int kCurrent = 4;

  int version = kCurrent;

  [[nodiscard]] bool is_current() const { return version == kCurrent; }

  [[nodiscard]] Json to_json() const { return version; }
  // An absent field is version 1. Throws for a version above kCurrent.
  static VerdictRules from_json(const Json& json, const JsonPath& path) {
    int stored_version = 1;
    if (!json.is_null()) read_value(json, stored_version, path);
    if (stored_version < 1) path.throw_type_error("a positive integer");
    if (stored_version > kCurrent) {
      throw make_setup_error(
          "ledger.newer_rules",
          fmt::format("the ledger has verdict_rules {}, and this build supports at most {}", stored_version,
                      kCurrent),
          "use a later release of referee");
    }
    return {stored_version};
  }
};

}  // namespace referee::audit
