// The records of what a language model proposed during an audit.
#pragma once

#include "paper/document/reading.hpp"

namespace referee::audit {

// The provenance of one request to a language model.
struct LlmCall {
  paper::ExtractionMethod performed_by = paper::ExtractionMethod::live;
  std::string model;
  std::string prompt_version;
  Digest prompt_sha256;
  std::optional<std::string> request_id;
  std::optional<std::string> response_id;
  std::optional<std::string> thread_id;
  Json usage;
  REFEREE_RECORD(JsonField("performed_by", performed_by), JsonField("model", model),
                 JsonField("prompt_version", prompt_version), JsonField("prompt_sha256", prompt_sha256),
                 JsonField("request_id", request_id), JsonField("response_id", response_id),
                 JsonField("thread_id", thread_id), JsonField("usage", usage))
};

// The statistics that a language model found in a paper, in addition to those that the rules found.
struct ProposedResults {
  static constexpr std::string_view kFile = "proposed.json";

  std::optional<LlmCall> call;  // nullopt if no language model answered
  std::vector<paper::Statistic> results;
  std::vector<std::string> rejection_reasons;  // one for each proposal that is not in `results`
  REFEREE_RECORD(JsonField("call", call), JsonField("results", results),
                 JsonField("refused", rejection_reasons))
};

}  // namespace referee::audit
