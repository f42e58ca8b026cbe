// A small file tree in memory.
#pragma once

#include <map>

#include "core/tree/inventory.hpp"

namespace referee::inline core {

// Maps relative paths to file contents.
using FileMap = std::map<std::string, std::string, std::less<>>;

// Reads every file in `directory`. Throws for a symbolic link or a special file, which a FileMap cannot
// represent.
FileMap read_files(const Directory& directory, const TreeLimits& limits);
void write_files(const Directory& directory, const FileMap& files);
// Returns the entries of `files` under `directory`, which must end in a slash, with that prefix removed.
FileMap select_files_under(const FileMap& files, std::string_view directory);

// The file KIND-manifest.json at the root of a bundle, which lists the other files and their tree hash.
struct TreeManifest {
  // If `files` contains the manifest itself, that entry is ignored.
  TreeManifest(const FileMap& files, std::string_view kind);

  std::string name;
  Digest tree_sha256;
  Json document;
};

}  // namespace referee::inline core
