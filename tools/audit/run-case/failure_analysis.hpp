// Follows each failure of a trace through the variables and files that its statement should have written, to
// the models and the output that depend on it.
#pragma once

#include "audit/schema/run.hpp"
#include "file_effects.hpp"
#include "variable_table.hpp"

namespace referee::audit {

struct FailureImpact {
  std::vector<Failure> failures;
  std::map<std::size_t, std::size_t> tainted_statements;  // by id, the index of the failure
  // The ids of the statements whose results a failed statement reads but does not overwrite, for example to
  // print them.
  std::set<std::size_t> statements_used_by_failures;
  std::map<std::string, std::size_t> stale_files;  // by path, the failure that taints any reader
  std::set<std::string> tainted_files;             // written files that depend on a failure
  std::array<std::vector<std::size_t>, 2>
      tainted_output;  // starts and ends of ranges of stdout, and of stderr
  // Events or file accesses were lost from this id on, so later statements are assumed to depend on the first
  // failure.
  std::size_t first_untracked_statement = SIZE_MAX;

  // Returns the location of the failure that the statement depends on.
  [[nodiscard]] std::optional<std::string> find_upstream_failure(std::optional<std::size_t> statement) const;
};

// The lexical effects of a step of the plan, for a failure that its trace does not cover.
struct StepSummary {
  std::string name;  // its script, or else its command
  StatementEffects effects;
};

struct TraceContext {
  const languages::RunPolicy& policy;
  std::optional<std::set<TracedAccess>> accesses;  // absent if some were lost
  std::vector<std::string> source_files;
  std::vector<std::string> written_files;
  std::string_view stderr_text;
  std::function<StepSummary(std::size_t)> summarize_step;
};

FailureImpact analyze_failures(const Trace& trace, const TraceContext& context);

}  // namespace referee::audit
