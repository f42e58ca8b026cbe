// PeerProof's evidence manifest, which declares a data file and a linear model.
#pragma once

#include "audit/schema/claims.hpp"

namespace referee::audit::peerproof {

inline constexpr std::string_view kEvidenceManifestFile = "peerproof.evidence.json";

struct EvidenceManifest {
  Model model;
  std::string paper_term;  // the paper's name for the predictor; empty if the manifest gives none
};

// `path` is the manifest's path in the project, against which its `dataset` is resolved. Throws
// `claims.invalid` if `text` breaks the manifest's schema.
EvidenceManifest parse_evidence_manifest(std::string_view text, const RelativePath& path);

}  // namespace referee::audit::peerproof
