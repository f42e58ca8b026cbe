// Renders the explanations of single numbers, and of the claims that group them.
#pragma once

#include "audit/verdict/evidence.hpp"

namespace referee::audit {

// Returns the number's text, with its row, column and computed value where it has those.
std::string quote_number(const JudgedNumber& number);

// Returns whether `reason` explains a single number. Otherwise only its claim's explanation does.
bool has_number_explanation(ReasonCode reason);

// Returns a clause that says why `number` has its status.
std::string describe_number_reason(const JudgedNumber& number);

// `reason` must be the result of decide_verdict(group).
std::string explain_reason(ReasonCode reason, const NumberGroup& group);

}  // namespace referee::audit
