// Reads the evidence on each aligned number from a packet.
#pragma once

#include "audit/tracing/run_output.hpp"
#include "audit/verdict/evidence.hpp"

namespace referee::audit {

// Returns the evidence by the number's index in `reading.numbers`. It is empty if `align-numbers` has not
// run.
AlignmentEvidenceMap collect_alignment_evidence(provenance::Packet& packet, const Run& run,
                                                const paper::PaperReading& reading);

// Sets `aligned_numbers` in each of `claims`, whose `numbers` must be set.
void add_alignment_evidence(const AlignmentEvidenceMap& alignments, std::span<Evidence> claims);

}  // namespace referee::audit
