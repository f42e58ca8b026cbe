// fmt's compiled half. Debian ships it only as a shared library, which would load the shared C++ runtime
// into every tool and double the cost of starting one.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace referee::inline core {
namespace {

// Taking these addresses makes the compiler emit the functions, and those that they call, which <fmt/core.h>
// only declares. A missing one is a link error.
[[gnu::used]] constexpr std::string (*kFormat)(fmt::string_view, fmt::format_args) = &fmt::vformat;
[[gnu::used]] constexpr fmt::appender (*kFormatTo)(fmt::appender, fmt::string_view,
                                                   fmt::format_args) = &fmt::vformat_to;

}  // namespace
}  // namespace referee::inline core
