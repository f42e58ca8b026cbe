// Archive file names. Apart from archive.hpp, so that a tool can check a name without linking a reader.
#pragma once

#include <array>
#include <optional>

#include "core/base/text.hpp"

namespace referee::inline core {

// Returns the lower-case archive suffix of `name`, such as `.tar.gz`, or nullopt if it has none.
inline std::optional<std::string_view> find_archive_suffix(std::string_view name) {
  constexpr auto kSuffixes = std::to_array<std::string_view>(
      {".zip", ".7z", ".rar", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tbz", ".tar.xz", ".txz",
       ".tar.zst", ".tzst", ".tar.lz", ".tar.lz4", ".tar.lzma", ".tar.z"});
  const std::string lower_name = to_lower(name);
  for (const auto suffix : kSuffixes) {
    if (lower_name.ends_with(suffix)) return suffix;
  }
  return std::nullopt;
}

inline bool has_zip_signature(std::string_view bytes) {
  return bytes.starts_with("PK\x03\x04") || bytes.starts_with("PK\x05\x06");
}

}  // namespace referee::inline core
