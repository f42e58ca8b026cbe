// Records the outcome of one consistency check in a result.
#pragma once

#include "paper/document/reading.hpp"

namespace referee::paper {

inline void append_explanation(Statistic& result, std::string_view sentence) {
  result.explanation = (result.explanation ? *result.explanation + " " : "") + std::string(sentence);
}

// If the check failed, appends `failure_message` to the explanation.
inline void record_check(Statistic& result, bool is_consistent, std::string_view failure_message) {
  result.consistent = result.consistent.value_or(true) && is_consistent;
  if (!is_consistent) append_explanation(result, failure_message);
}

inline constexpr std::string_view kUncheckedPrefix = "Not checked: ";

// Appends a sentence that names the numbers that no check covers. Call it after all other checks of `result`.
inline void record_unchecked_numbers(Statistic& result, std::string_view description) {
  append_explanation(result, fmt::format("{}{}.", kUncheckedPrefix, description));
}

// Returns the explanation of `result` without the sentences from `record_unchecked_numbers`, or `nullopt` if
// nothing remains.
inline std::optional<std::string> get_check_explanation(const Statistic& result) {
  if (!result.explanation || result.explanation->starts_with(kUncheckedPrefix)) return std::nullopt;
  return result.explanation->substr(0, result.explanation->find(fmt::format(" {}", kUncheckedPrefix)));
}

}  // namespace referee::paper
