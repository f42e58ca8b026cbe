#pragma once

#include "provenance/packet/stage.hpp"

namespace referee::audit {

// Pins the verified commit and the policy commit of a review.
void admit_submission(const Args& args, provenance::Stage& stage);

}  // namespace referee::audit
