// The answer format of Palomar's rubric versions 7 to 9, which has `verdict` (pass, warn or fail) instead of
// `outcome`. Version 7 also has the severity `info`, and has neither `codes_checked` nor `internal_notes`.
#pragma once

#include "review/rubrics/rubric.hpp"

namespace referee::review {

// An `info` finding becomes a warning if `shows_info_findings` is true, and an internal note otherwise.
std::shared_ptr<const AnswerAdapter> make_legacy_answer_adapter(int rubric_version, bool shows_info_findings);

}  // namespace referee::review
