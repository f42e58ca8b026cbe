// Parses the type of standard errors from a table's notes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace referee::paper {

// Returns "clustered", "robust" or an estimator's name as printed, such as "Newey-West". Returns `nullopt`
// unless `printed_notes` states the type unambiguously for the entire table, because the recomputation is
// then required to use it.
std::optional<std::string> parse_standard_error_type(std::string_view printed_notes);

}  // namespace referee::paper
