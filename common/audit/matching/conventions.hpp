// Selects the one convention that best explains all the printed numbers of a table's column.
#pragma once

#include "audit/recompute/recompute.hpp"
#include "audit/schema/capture.hpp"

namespace referee::audit {

struct ConventionMatch {
  std::vector<Claim> claims;
  std::size_t mismatch_count = 0;  // printed numbers
  std::size_t compared_count = 0;
  std::size_t matching_std_error_count = 0;
  bool matches_captured_errors = false;  // it also gives the standard errors that the run computed
  bool has_unsupported_errors = false;   // no convention does, though the estimates are the run's
  std::vector<StatisticValues> results;
};

// `term_indexes` are those of `claims` in `model`. Among equally good conventions it prefers the one that
// gives `preferred`. `stated_error_type` is what the table calls its standard errors.
ConventionMatch select_convention(std::span<const Claim> claims, std::span<const std::size_t> term_indexes,
                                  const CapturedModel& model, const CapturedErrors& preferred,
                                  const std::optional<std::string>& stated_error_type,
                                  const DataFinder& find_data);
// Whether the claim has the kind of error that a table says it has.
bool matches_stated_error_kind(const Claim& claim, const std::optional<std::string>& stated_error_type);
// Lists the claim's conventions as claims.yaml would declare them; empty for the defaults.
std::string describe_convention(const Claim& claim);

}  // namespace referee::audit
