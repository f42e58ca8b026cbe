#pragma once

#include "core/json/record.hpp"

namespace referee::audit {

// `verify` runs none of the author's code.
enum class Mode : std::uint8_t { audit, verify };
REFEREE_ENUM(Mode, "audit", "verify")

// Ordered from worst to best. An audit's verdict is the minimum over its claims.
enum class Verdict : std::uint8_t { failed, unverifiable, fragile, regenerated, reproduced };
REFEREE_ENUM(Verdict, "failed", "unverifiable", "fragile", "regenerated", "reproduced")

constexpr bool is_passing(Verdict verdict) { return verdict >= Verdict::fragile; }

}  // namespace referee::audit
