// Extracting a package from any supported archive, and decompressing a single file.
#pragma once

#include "core/tree/files.hpp"

namespace referee::inline core {

// Extracts `archive_path` into the empty directory `target`, and returns the entries that it skipped: links,
// special files and names that are not UTF-8. macOS metadata (`__MACOSX`, `._NAME`) is dropped. Throws for a
// duplicate name, a path that leaves the archive, encryption, or contents beyond `limits` or 200 times the
// archive's size.
std::vector<SkippedEntry> extract_archive(const Path& archive_path, const Directory& target,
                                          const TreeLimits& limits);

// Returns the contents of a gzip, bzip2, xz, zstd or similar stream; bytes that are not compressed are
// returned unchanged. `name` is for error messages.
std::string decompress(std::string_view bytes, std::string_view name, std::uint64_t max_bytes);

}  // namespace referee::inline core
