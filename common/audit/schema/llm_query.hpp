// Gets a language model's answer for a stage, from a live request or from a recording.
#pragma once

#include "audit/schema/llm_call.hpp"
#include "audit/schema/request.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {

struct LlmAnswer {
  LlmCall call;
  Json answer;
  REFEREE_RECORD(JsonField("call", call), JsonField("answer", answer))
};

struct LlmQuery {
  std::string stage;
  std::string prompt_version;
  Digest prompt_sha256;                          // of the model's whole input
  std::function<LlmAnswer()> send_live_request;  // empty if no model is named for this stage
};

// Stores the answer in the packet as model/STAGE.json. Returns nullopt if there is neither a live nor a
// recorded answer. With --require-live, a failed request throws.
std::optional<LlmAnswer> query_llm(provenance::Stage& stage, const LlmSettings& settings,
                                   const LlmQuery& query);

}  // namespace referee::audit
