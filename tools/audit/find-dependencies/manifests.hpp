// Parses the files in which a package declares its libraries. Indexes, channels and URLs in them are ignored.
#pragma once

#include "audit/dependencies/records.hpp"
#include "core/tree/tree.hpp"

namespace referee::audit {

struct ManifestContents {
  std::vector<Declaration> declarations;
  std::optional<Library> project;               // that the manifest describes
  std::vector<Declaration> build_requirements;  // of that project
};

bool is_manifest(std::string_view path);

// Throws if the file cannot be parsed.
ManifestContents read_manifest(const Tree& source, const std::string& path);

}  // namespace referee::audit
