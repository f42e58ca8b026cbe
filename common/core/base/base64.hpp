#pragma once

#include <string>
#include <string_view>

namespace referee::inline core {

std::string to_base64(std::string_view bytes);
// Decodes `text`, skipping newlines and stopping at the first other character outside the base64 alphabet.
std::string from_base64(std::string_view text);

}  // namespace referee::inline core
