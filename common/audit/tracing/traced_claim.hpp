// A claim with its recomputation, and the queries that find its result in a run's output.
#pragma once

#include "audit/schema/capture.hpp"
#include "audit/tracing/number_index.hpp"
#include "provenance/packet/packet.hpp"

namespace referee::audit {

struct TracedClaim {
  Claim claim;
  Recomputation recomputed;
  std::optional<Inference> inference;  // nullopt if a claims file declares it
  std::vector<NumberQuery> queries;    // any one match shows that a run gives this result
};

// Returns the inferred claims if match-claims wrote any, else the declared ones.
Matches load_claims(provenance::Packet& packet);

// Returns one element for each result in recomputed.json; a claim with `by` has one for each group.
std::vector<TracedClaim> load_traced_claims(provenance::Packet& packet);

// Returns the forms in which a run would print the claim's result if it had `statistics`, the paper's form
// first. Empty if there is neither an estimate nor a printed test statistic.
std::vector<NumberQuery> make_output_queries(const TracedClaim& traced, const StatisticValues& statistics);

// Returns a query for the numbers that round to `reported`.
NumberQuery make_printed_number_query(const paper::ReportedValue& reported, const Claim& claim);

}  // namespace referee::audit
