// Reads the evidence on each claim from a packet, in the order in which the pipeline produces it.
#pragma once

#include "audit/canary/reruns.hpp"
#include "audit/verdict/evidence.hpp"

namespace referee::audit {

// Returns the evidence from the recomputation and the first run. `first` is null if the audit runs no code.
std::vector<Evidence> collect_evidence(provenance::Packet& packet, RunOutput* first);

// Returns the provisional result from which a claim's reruns are planned and interpreted.
FirstRunResult get_first_run_result(const Evidence& evidence);

// Sets the members from `canary` to `stale_caches` in each of `claims`.
void add_rerun_evidence(provenance::Packet& packet, RunOutput& first, std::span<Evidence> claims);

// Sets `anchor`, `numbers` and `is_ocr` in each of `claims`. `reading.results` must include the proposed
// results.
void add_paper_evidence(const paper::PaperReading& reading, std::span<Evidence> claims);

}  // namespace referee::audit
