// Adapts advice for a reader of the web page, who cannot pass command-line flags.
#pragma once

#include "core/json/json.hpp"

namespace referee::audit {

// Returns `text` without its advice to pass a flag of `referee audit`. A parenthesis that names such a flag
// is removed, so new advice should use that form and read correctly without it.
std::string remove_flag_hints(std::string text);

// Applies remove_flag_hints to every string of `document`.
void remove_nested_flag_hints(Json& document);

}  // namespace referee::audit
