#pragma once

#include "review/rubrics/rubric.hpp"

namespace referee::review {

// Parses and validates a rubric in referee's format or, if `document` has no `evidence`, in Palomar's.
// Throws `rubric.invalid`, naming the file `origin`.
Rubric load_rubric(const Json& document, std::string_view origin);

}  // namespace referee::review
