// Builds the prompt of a step: the policy's instructions, then the evidence, then a reminder that the
// evidence is untrusted.
//
// Each item except the policy's prompt is one line of JSON. Submitted text is always inside a JSON string, so
// it cannot start a line or imitate a heading.
#pragma once

#include "review/review_context.hpp"

namespace referee::review {

// Separates the policy's prompt from the generated sections.
inline constexpr std::string_view kAssignmentHeading = "## Your assignment";

// `context.answers` must contain the answers to the steps before `step`, and no others.
std::string render_prompt(const ReviewContext& context, const RubricStep& step);

}  // namespace referee::review
