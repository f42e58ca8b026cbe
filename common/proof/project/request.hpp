// The proof-specific options of an audit request. A packet has this file only if its source is a proof.
#pragma once

#include "core/json/record.hpp"

namespace referee::proof {

struct ProofRequest {
  static constexpr std::string_view kFile = "proof-request.json";  // pipelines/submit looks for this name

  RelativePath comparator_config;
  std::optional<std::string> libraries;  // absolute path of the --libraries directory
  REFEREE_RECORD(JsonField("comparator_config", comparator_config), JsonField("libraries", libraries))

  // See provenance/packet/local_paths.hpp.
  void visit_local_paths(const auto& visit) {
    if (libraries) visit("libraries", *libraries);
  }
};

}  // namespace referee::proof
