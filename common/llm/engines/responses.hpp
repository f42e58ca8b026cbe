// Sends one structured-output request to OpenAI's Responses API through a broker. The request has no tools
// and sets `store` to false.
#pragma once

#include "llm/providers/secrets.hpp"

namespace referee::llm {

struct StructuredRequest {
  std::string model;
  std::string instructions;
  std::string input;
  Json schema;
};

struct StructuredResponse {
  Json answer;  // validated against the request's `schema`
  std::optional<std::string> request_id;
  std::optional<std::string> response_id;
  Json usage;  // `input_tokens` and `output_tokens`
};

// Throws the retryable `engine.no_answer` if the provider is unavailable or the answer is unusable, and
// `engine.failed` if the provider rejects the request.
StructuredResponse send_structured_request(const StructuredRequest& request);

// Returns `variables` of policies/profiles/local.json, for commands that run without a registry.
VariableNames load_default_variable_names();

}  // namespace referee::llm
