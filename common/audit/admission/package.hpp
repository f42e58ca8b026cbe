// Pins the source of an audit. The caller supplies the unpacking, so this library needs no Git or archive
// library.
#pragma once

#include <functional>

#include "audit/schema/request.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {

// The file that marks a directory as a registry, which is never part of a source.
inline constexpr std::string_view kRegistryMarkerFile = "referee-registry.json";

struct UnpackedSource {
  Path root;
  std::vector<SkippedEntry> skipped;  // with paths relative to `root`
};

// Unpacks the commit or archive that `request` names into `target`.
using SourceUnpacker = std::function<UnpackedSource(const provenance::Stage& stage,
                                                    const AuditRequest& request, const Directory& target)>;

// Pins the source, and the paper, claims file and bundle that the packet's request names. `unpack_source` is
// called unless the source is a plain directory.
void admit_package(provenance::Stage& stage, const SourceUnpacker& unpack_source);

}  // namespace referee::audit
