// The fields of review.json that registration reads. Unlike review::Review, this also reads a public review,
// which lacks the private fields.
#pragma once

#include "core/json/document.hpp"

namespace referee::registry {

struct ReviewFields {
  struct Finding {
    std::string message;
    std::string evidence;
    REFEREE_RECORD(JsonField("message", message), JsonField("evidence", evidence))
  };
  struct Check {
    std::string step;
    std::string summary;
    std::vector<Finding> findings;
    REFEREE_RECORD(JsonField("step", step), JsonField("summary", summary), JsonField("findings", findings))
  };

  std::string submission_id;
  Json source;
  std::string mechanical_report;  // the URL of the verification run
  std::string policy_commit;
  std::string reviewed_at;
  std::vector<std::string> reviewer_models;
  std::string outcome;
  Json scores;
  std::vector<std::string> warnings;
  std::vector<Check> checks;
  REFEREE_RECORD(JsonField("submission_id", submission_id), JsonField("source", source),
                 JsonField("mechanical_report", mechanical_report), JsonField("policy_commit", policy_commit),
                 JsonField("reviewed_at", reviewed_at), JsonField("reviewer_models", reviewer_models),
                 JsonField("outcome", outcome), JsonField("scores", scores), JsonField("warnings", warnings),
                 JsonField("checks", checks))
};
using ReviewDocument = JsonDocument<ReviewFields>;

}  // namespace referee::registry
