#pragma once

#include <map>

#include "core/yaml/yaml.hpp"

namespace referee::audit {

// Parses a claim's `reported` mapping into printed numbers by field name. `ci` becomes `ci_low` and
// `ci_high`, and trailing asterisks become `stars`. If `has_two_df` is true, a comma in `df` separates two
// values. `file_name` is for error messages.
std::map<std::string, std::string> read_reported(const YamlNode& node, std::string_view file_name,
                                                 bool has_two_df);

}  // namespace referee::audit
