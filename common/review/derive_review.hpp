#pragma once

#include "review/review_context.hpp"
#include "review/spend.hpp"

namespace referee::review {

// The contents of review.json, public-review.json and spend.json.
struct DerivedReview {
  Json review;
  Json public_review;
  Json spend;
};

// Builds the review from the packet's raw answers. It runs no engine and reads no clock, so `synthesize`,
// `deliver` and `replay` get the same result. Throws `review.unanswered` if a step has no current answer.
DerivedReview derive_review(ReviewContext& context);

// Calls derive_review(), and throws `review.not_derived` if any stored file differs from the result.
DerivedReview verify_stored_review(ReviewContext& context);

}  // namespace referee::review
