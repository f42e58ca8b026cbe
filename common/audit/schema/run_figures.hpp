// Which of a run's written files are images that the run computed.
#pragma once

#include <algorithm>

#include "audit/schema/run.hpp"

namespace referee::audit {

// The values of `WrittenFile::exclusion_reason` that do not question where the file came from.
inline constexpr std::string_view kBinaryFileReason = "it is not text";
inline constexpr std::string_view kOversizedFileReason = "it is too large";

inline bool is_image_file(std::string_view path) {
  constexpr auto kExtensions = std::to_array<std::string_view>(
      {".pdf", ".png", ".jpg", ".jpeg", ".eps", ".ps", ".svg", ".gif", ".tif", ".tiff", ".webp"});
  return std::ranges::contains(kExtensions, get_lowercase_extension(path));
}

inline bool is_computed_image(const WrittenFile& file) {
  return is_image_file(file.path.str()) && file.bytes > 0 &&
         (!file.exclusion_reason || file.exclusion_reason == kBinaryFileReason ||
          file.exclusion_reason == kOversizedFileReason);
}

}  // namespace referee::audit
