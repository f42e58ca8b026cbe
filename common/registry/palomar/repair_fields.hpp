// The fields of formalization.yaml that a repair may set, by profile. policies/intake/repair-fields.json
// lists them.
#pragma once

#include "core/json/json.hpp"

namespace referee::registry {

inline constexpr std::int64_t kNewestRepairProfile = 4;

// A draft is offered to the submitter to complete, so only its types and sizes are checked.
enum class RepairStage : std::uint8_t { draft, request };

// Returns the field names in the order in which formalization.yaml lists them.
std::vector<std::string> list_repair_fields();

// Returns why `value` is invalid for `field`, without quoting `value`; nullopt if it is valid.
std::optional<std::string> find_repair_value_error(std::int64_t profile, const std::string& field,
                                                   const Json& value, RepairStage stage);

}  // namespace referee::registry
