// Formats values as YAML that versions 1.1 and 1.2 parse identically.
#pragma once

#include "core/json/json.hpp"

namespace referee::inline core {

// These format `value` on one line. `quote` is the preferred quotation mark, or a space for none.
std::string format_yaml_scalar(const Json& value, char quote = ' ');
std::string format_yaml_flow(const Json& value, char quote = ' ');
// Returns the text after the colon of a key at column `indent`, without a final newline.
std::string format_yaml_member_value(const Json& value, std::size_t indent);
// Returns `value` as a block sequence item whose dash is at column `indent`, including the indentation.
std::string format_yaml_item(const Json& value, std::size_t indent);

}  // namespace referee::inline core
