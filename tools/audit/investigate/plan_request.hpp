#pragma once

#include "audit/schema/llm_query.hpp"
#include "audit/schema/run.hpp"

namespace referee::audit {

// Returns the plan that a language model proposes after reading `source` in the sandbox, or nullopt if
// `llm_settings` name no engine or recording, or there was no response.
std::optional<Proposal> request_plan(provenance::Stage& stage, const LlmSettings& llm_settings,
                                     const Tree& source);

}  // namespace referee::audit
