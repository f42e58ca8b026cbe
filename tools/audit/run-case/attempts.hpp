// The order in which an approved plan, its repairs and its alternative directories are tried.
#pragma once

#include "trial.hpp"

namespace referee::audit {

// The attempts from one directory.
struct Attempts {
  const Approval* approval;
  std::unique_ptr<Trial> last_trial;
  std::vector<std::string> earlier_summaries;  // the summaries of those that a repair superseded
  std::optional<std::string> first_directory_failure;
  std::optional<std::string> first_attempt_summary;

  // Publishes the last attempt, and returns its record.
  [[nodiscard]] Run publish() const;
};

// Runs the plan as submitted, then with path repairs. `approval` must hold a plan, and outlive the result.
Attempts run_to_first_error(const RunContext& context, const Approval& approval);

// If `attempts` ended in an error, replaces them with those that skip each failed statement.
void run_past_errors(const RunContext& context, const Approval& approval, Attempts& attempts);

}  // namespace referee::audit
