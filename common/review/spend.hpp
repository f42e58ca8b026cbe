// spend.json records the token usage of a review. Prices change, so costs are computed only for display.
#pragma once

#include "review/calls.hpp"

namespace referee::review {

inline constexpr std::string_view kSpendFile = "spend.json";

// Returns the contents of spend.json. It lists `accepted_calls`, whose answers make up the review, and then
// the other calls of `all_calls`, marked as discarded.
Json make_spend_record(const std::string& model, std::span<const EngineCall> accepted_calls,
                       std::span<const EngineCall> all_calls);

// Summarizes a spend record in one line: the model, the token counts, and the cost if it can be computed
// exactly. Throws `spend.unknown_version` unless `schema_version` is 1 or 2.
std::string format_spend(const Json& document);

}  // namespace referee::review
