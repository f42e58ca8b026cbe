#pragma once

#include <functional>

#include "audit/peerproof/manifest.hpp"
#include "audit/schema/claims.hpp"

namespace referee::audit {

// Returns the model of the evidence manifest at a path, or nullopt if the package has no such file.
using EvidenceReader = std::function<std::optional<Model>(const RelativePath&)>;

// The parsed contents of claims.yaml.
struct ClaimsFile {
  Claims claims;
  std::optional<RelativePath> paper;
  bool is_inferred = false;                  // referee wrote it, and nobody has adopted its claims
  std::optional<std::string> paper_sha256;   // of the paper from which it was inferred
  std::map<std::string, std::size_t> pages;  // by claim id, for each claim that states a page
  std::string paper_term;                    // the paper's name for the predictor of an evidence manifest
};

// Parses `text`; `name` is the file name for error messages. Rejects an unknown key, because a misspelled one
// would silently change the model or leave a number unchecked.
ClaimsFile parse_claims_file(std::string_view text, std::string_view name,
                             const EvidenceReader& read_evidence);

}  // namespace referee::audit
