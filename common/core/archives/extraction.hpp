// Rules that the libzip and libarchive readers share.
#pragma once

#include <algorithm>

#include "core/base/text.hpp"

namespace referee::inline core {

// Returns the most bytes that an archive or compressed file of `compressed_bytes` may expand to.
constexpr std::uint64_t get_expansion_limit(std::uint64_t compressed_bytes) {
  constexpr std::uint64_t kMaxRatio = 200;
  constexpr std::uint64_t kMinLimit = std::uint64_t{256} << 20;
  return std::max(kMinLimit, kMaxRatio * compressed_bytes);
}

// Whether `path` is in `__MACOSX` or is an AppleDouble file, such as `._fit.R`, which would pass for a
// script.
inline bool is_macos_metadata(std::string_view path) {
  return std::ranges::any_of(split(path, '/'), [](std::string_view segment) {
    return segment == "__MACOSX" || segment.starts_with("._");
  });
}

}  // namespace referee::inline core
