#pragma once

#include "audit/schema/ledger.hpp"

namespace referee::audit {

// Returns the sentences that follow an audit's verdict. It reads the claims, counts, numbers, run, source and
// paper.
std::string summarize_audit(const Ledger& ledger);

// Returns `count` with a comma between thousands.
std::string format_thousands(std::uint64_t count);

// Returns text like "412 of 460 numbers confirmed, 3 differ, 45 not checked". Zero counts are omitted.
std::string describe_number_coverage(const Coverage& coverage);

// Returns the claims counted as if each were one number: a failed one as contradicted, an unverifiable one
// as unchecked, and a fragile one as recomputed.
Coverage count_claim_coverage(std::span<const JudgedClaim> claims);

// Returns whether the findings are stated in the paper's numbers. Otherwise they are stated in claims,
// because the author declared those or the ledger lists no numbers.
bool is_measured_in_numbers(const Ledger& ledger);

// Returns the headline of an audit, without a full stop.
std::string describe_findings(const Ledger& ledger);

// Returns sentences on why the audit has its verdict, and on faults that no claim shows.
std::string explain_audit_verdict(const Ledger& ledger);

}  // namespace referee::audit
