#pragma once

#include <string>
#include <string_view>

namespace referee::audit {

// Returns the last error in a program's stderr, without its backtrace; else the last line; else "".
std::string find_error_message(std::string_view errors);

// Returns an error's text on one line of bounded length.
std::string format_error_message(std::string_view message);

}  // namespace referee::audit
