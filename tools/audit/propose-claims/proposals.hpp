// Validates the results that a language model proposes against the paper's text.
#pragma once

#include "audit/schema/llm_call.hpp"
#include "paper/document/paper.hpp"

namespace referee::audit {

// Adds each valid proposal in `answer` that can be anchored in `paper`, and duplicates no other result, to
// `proposed.results`, and checks its consistency. Records why an invalid or unanchored one was rejected.
void validate_proposals(const Json& answer, const paper::Paper& paper, const paper::PaperReading& reading,
                        ProposedResults& proposed);

}  // namespace referee::audit
