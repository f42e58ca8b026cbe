#pragma once

#include "audit/schema/request.hpp"
#include "claims_file.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {

// Reads the paper, if there is one, and writes reading.json: its statistics and the anchor of each claim in
// `file`. A claim from an evidence manifest gets its reported numbers from the paper.
void read_paper_and_anchor_claims(provenance::Stage& stage, const AuditRequest& request, const Tree& source,
                                  ClaimsFile& file);

}  // namespace referee::audit
