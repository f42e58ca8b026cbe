// Groups consecutive statistic tokens into one result.
#pragma once

#include "paper/extraction/sentence_result.hpp"
#include "paper/extraction/statistic_tokens.hpp"

namespace referee::paper {

struct ResultTokens {
  struct Effect {
    const StatisticToken* value = nullptr;
    const StatisticToken* interval = nullptr;
  };

  const StatisticToken* estimate = nullptr;
  const StatisticToken* test = nullptr;
  const StatisticToken* p = nullptr;
  const StatisticToken* n = nullptr;
  const StatisticToken* sd = nullptr;
  const StatisticToken* std_error = nullptr;
  const StatisticToken* spread = nullptr;
  const StatisticToken* interval = nullptr;
  const StatisticToken* range = nullptr;
  std::vector<const StatisticToken*> df;
  std::vector<Effect> effects;
  bool has_unknown_test = false;  // one of `effects` has an unknown name, and `p` may belong to it
  bool is_tentative = false;
  TextSpan span;
};

// Removes the tokens of one result from the start of `tokens`, which must not be empty, and returns them.
// `may_p_precede` allows the p-value to precede its test statistic.
ResultTokens take_result_tokens(std::span<const StatisticToken>& tokens, bool may_p_precede);

// Returns `nullopt` if `parts` are not sufficient for a result.
std::optional<ResultBuilder> build_result(const Paper& paper, const ResultTokens& parts,
                                          CommaRole comma_role);

}  // namespace referee::paper
