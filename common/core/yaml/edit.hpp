// Sets one value in YAML text, and preserves comments, quoting and all other lines.
#pragma once

#include <span>

#include "core/json/json.hpp"

namespace referee::inline core {

// Returns `text` with `field`, a dot-separated key path, set to `value`. Missing mappings are created.
// `order` is a list of such paths, and gives a new key its position among its siblings. Throws if parse_yaml
// rejects `text`, or if the edit would change any other value.
std::string set_yaml_field(std::string_view text, std::string_view origin, std::string_view field,
                           const Json& value, std::span<const std::string> order);

}  // namespace referee::inline core
