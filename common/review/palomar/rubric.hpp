// Imports rubrics in Palomar's format. They omit the evidence rules, coverage lists and schema paths, so
// those come from `rubric_dialect` in policies/profiles/palomar.json, with the constraints of each version.
#pragma once

#include "llm/providers/engine_config.hpp"
#include "review/rubrics/rubric.hpp"

namespace referee::review {

inline bool is_palomar_rubric(const Json& document) { return document["evidence"].is_null(); }
// Accepts `schema_version` 7 to 10. Throws `rubric.invalid`, naming the file `origin`, if `document` violates
// the constraints of its version. The caller must still call validate_rubric().
Rubric parse_palomar_rubric(const Json& document, std::string_view origin);

// Returns `research` of policies/profiles/palomar.json.
std::vector<llm::ResearchGrant> load_palomar_research_grants();

}  // namespace referee::review
