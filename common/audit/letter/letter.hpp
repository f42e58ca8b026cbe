// Writes an audit's findings as a letter from an editor to the authors.
#pragma once

#include "audit/schema/ledger.hpp"

namespace referee::audit {

// Returns Markdown in which no text of the paper or the package is markup. It omits the actions whose subject
// is the audit.
std::string render_letter(const Ledger& ledger);

}  // namespace referee::audit
