// The functions that a formula or a subset may call.
#pragma once

#include "languages/r_formula/evaluate.hpp"

namespace referee::languages {

data::Column call_function(const Expression& call, const data::Table& table);
// Whether `expression` calls a function whose value in a row depends on the other rows, as scale() does.
bool depends_on_all_rows(const Expression& expression);

// Returns `factor` with `levels`, in that order. A value that is not among them becomes missing.
data::Column recode_levels(const data::Column& factor, std::vector<std::string> levels);

}  // namespace referee::languages
