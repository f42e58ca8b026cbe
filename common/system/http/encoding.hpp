#pragma once

#include <string>
#include <string_view>

namespace referee::system {

// Encodes every byte of `text` except letters, digits, `-._~` and `safe_characters`.
std::string percent_encode(std::string_view text, std::string_view safe_characters = "");

}  // namespace referee::system
