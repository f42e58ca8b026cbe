// Excel's number formats.
#pragma once

#include <string>
#include <string_view>

namespace referee::paper {

// Returns the code of a built-in format. The code is empty for General, and for an unknown `format_id`.
std::string_view get_builtin_format_code(std::size_t format_id);
// Returns `stored_value` as `format_code` displays it, without padding. A date or time is in ISO 8601 form.
// Under General, or a code with conditions or fractions, the number has its full precision.
std::string apply_number_format(std::string_view stored_value, std::string_view format_code);

}  // namespace referee::paper
