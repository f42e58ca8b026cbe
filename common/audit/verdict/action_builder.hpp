// Builds one action from many findings, which it groups by table.
#pragma once

#include "audit/schema/ledger.hpp"

namespace referee::audit {

struct ActionRule {
  ActionLevel level;
  ActionSubject subject;
  std::string_view advice;                                // without final punctuation
  std::function<bool(const JudgedClaim&)> selects_claim;  // may be null
  std::vector<ReasonCode> number_reasons;  // selects the unchecked results that have one of these
};

class ActionBuilder {
 public:
  // `ledger` must outlive the builder.
  explicit ActionBuilder(const Ledger& ledger);

  // Appends to `actions` the advice of `rule` with what it selects, unless it selects nothing.
  void apply_rule(const ActionRule& rule, std::vector<Action>& actions) const;

 private:
  const Ledger& ledger_;
  std::vector<std::string> claim_names_;
  std::vector<std::vector<std::size_t>> claim_numbers_;
};

// Adds the number at `number_index` and its claim to those of `action`, unless it has enough.
void add_number_reference(const Ledger& ledger, std::size_t number_index, Action& action);

}  // namespace referee::audit
