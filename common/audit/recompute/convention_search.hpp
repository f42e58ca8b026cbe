// The search for conventions under which printed numbers match. It serves two purposes: to tell the author
// of a mismatching claim what to declare, and to infer the convention of a table's column.
#pragma once

#include "audit/recompute/fit_cache.hpp"

namespace referee::audit {

// One line of claims.yaml.
struct ConventionChange {
  std::string key;
  std::string value;
  std::function<bool(Claim&)> apply;  // returns whether the claim had a different value
};

using Convention = std::vector<ConventionChange>;

// Some claims under one convention, with the values of each.
struct ConventionTrial {
  // Returns the number of printed values that do not match under `rounding`.
  [[nodiscard]] std::size_t count_unmatched(paper::Rounding rounding) const;

  std::vector<Claim> claims;
  std::vector<StatisticValues> results;  // without values where a claim cannot be computed
};

using ClaimEvaluator = std::function<std::vector<StatisticValues>(std::span<const Claim>)>;

enum class SearchAction : std::uint8_t {
  next,
  refine,  // try the same convention with the search's `refinement`, and then continue
  stop,
};

struct ConventionSearch {
  // Evaluates `claims` under each of `conventions` in order, and passes the result to `visit`. A convention
  // is refined at most once, and only if `refinement` is set.
  void run(std::span<const Convention> conventions,
           const std::function<SearchAction(const Convention&, ConventionTrial)>& visit) const;

  std::span<const Claim> claims;
  ClaimEvaluator evaluate_claims;
  std::optional<ConventionChange> refinement;
};

// Returns the conventions under which every printed number of `claim` matches. `recomputed` are its values as
// declared. Pairs of changes are tried only if no single change matches.
std::vector<Alternative> find_matching_alternatives(FitCache& fits, const Claim& claim,
                                                    const StatisticValues& recomputed);

struct ClusterChoice {
  std::string cluster;
  RelativePath data;  // a file that has those columns
  bool is_preferred = false;
};

// Returns the conventions that statistical software commonly applies to a whole model, in the order in which
// to try them. The empty one is among them.
std::vector<Convention> list_software_conventions(const stats::Estimator& estimator,
                                                  std::span<const ClusterChoice> clusters,
                                                  bool has_intervals);
// Returns the change from a test's default distribution to the other of t and normal.
ConventionChange make_distribution_swap(const stats::Estimator& estimator);

}  // namespace referee::audit
