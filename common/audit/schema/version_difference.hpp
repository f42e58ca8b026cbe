#pragma once

#include "audit/schema/library_version.hpp"
#include "core/base/text.hpp"

namespace referee::audit {

// Returns "1.4" for a library that is declared as "==1.4" or "==1.4.*", and nullopt for any other constraint.
inline std::optional<std::string> get_pinned_version(const LibraryVersion& library) {
  if (!library.declared || !library.declared->starts_with("==") || library.declared->contains(','))
    return std::nullopt;
  return replace_all(replace_all(trim(std::string_view(*library.declared).substr(2)), "-", "."), ".*", "");
}

// Returns true if the version of `library` is pinned, and the run used one that does not start with it.
inline bool has_version_difference(const LibraryVersion& library) {
  const auto pinned = get_pinned_version(library);
  return pinned && library.used && !(replace_all(*library.used, "-", ".") + ".").starts_with(*pinned + ".");
}

}  // namespace referee::audit
