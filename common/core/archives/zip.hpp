#pragma once

#include "core/tree/files.hpp"

namespace referee::inline core {

// Returns the files in the zip archive `bytes`. Throws for a symbolic link, a duplicate name, a path that
// escapes the archive, or contents beyond `limits`. `origin` names the archive in error messages.
FileMap unzip(std::string_view bytes, std::string_view origin, const TreeLimits& limits);
// Like unzip, but streams the files into `target`. Drops macOS metadata, and returns the symbolic links,
// which it skips.
std::vector<SkippedEntry> unzip_into(const Path& archive, const Directory& target, const TreeLimits& limits);
// Writes the regular files of `directory` to `archive`, under a top-level entry with the directory's name.
void zip_directory(const Path& directory, const Path& archive);

}  // namespace referee::inline core
