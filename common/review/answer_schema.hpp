// The JSON Schemas of the answer to a rubric step.
#pragma once

#include "review/rubrics/rubric.hpp"

namespace referee::review {

// Returns the schema of the answer as a review stores it.
Json make_stored_schema(const Rubric& rubric, const RubricStep& step);
// Returns the schema that is sent to the engine: the stored schema, converted by the rubric's
// `answer_adapter` if it has one.
Json make_request_schema(const Rubric& rubric, const RubricStep& step);

}  // namespace referee::review
