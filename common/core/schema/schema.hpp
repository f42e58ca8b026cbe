#pragma once

#include "core/json/json.hpp"

namespace referee::inline core {

// Returns the first violation of `schema` in `document`, or nullopt. The message names the field and never
// quotes its value. Throws, naming `origin`, if `schema` has an unsupported keyword.
std::optional<std::string> find_schema_violation(const Json& document, const Json& schema,
                                                 std::string_view origin);

}  // namespace referee::inline core
