#include "audit/tracing/traced_claim.hpp"

#include <algorithm>
#include <cmath>

#include "stats/estimators/registry.hpp"

namespace referee::audit {
namespace {

std::optional<NumberQuery> make_primary_query(const Claim& claim, const StatisticValues& statistics) {
  const std::string label = claim.term.value_or("");
  const stats::Estimator* estimator = stats::find_estimator(claim.model.method);
  // In standard errors. The run's library stops iterating sooner than referee does.
  const double convergence_tolerance = estimator != nullptr ? estimator->convergence_tolerance : 0;
  const auto get_error_bound = [&](paper::Field field) {
    const double scale =
        field == paper::Field::estimate ? statistics.values[paper::Field::std_error].value_or(0) : 1;
    return statistics.uncertainty[field].value_or(0) + (convergence_tolerance * scale);
  };
  // A t-test prints its statistic and the two means, but not their difference.
  const bool prefers_statistic =
      stats::get_test_kind(claim.model.method) == stats::TestKind::mean_difference &&
      claim.reported.contains("statistic");
  for (const auto& [field, text, printed] : paper::parse_reported_values(claim.reported)) {
    const bool identifies_result =
        (field == paper::Field::estimate && !prefers_statistic) || field == paper::Field::statistic;
    if (!identifies_result || printed.relation != paper::PrintedNumber::Relation::equal) continue;
    return NumberQuery{.value = statistics.values[field].value_or(static_cast<double>(printed.value)),
                       .uncertainty = get_error_bound(field),
                       .last_digit = printed.last_digit,
                       .label = label};
  }
  // The paper prints neither, so require three significant digits of the estimate.
  return statistics.values[paper::Field::estimate].transform([&](double estimate) {
    const int exponent = estimate == 0 ? 0 : static_cast<int>(std::floor(std::log10(std::abs(estimate))));
    return NumberQuery{.value = estimate,
                       .uncertainty = get_error_bound(paper::Field::estimate),
                       .last_digit = exponent - 2,
                       .label = label};
  });
}

// If the run uses an unsupported kind of standard error, nothing derived from referee's errors is comparable
// with the paper, including the leave-one-out test.
void clear_error_dependent_values(Recomputation& recomputed) {
  for (const paper::Field field :
       {paper::Field::std_error, paper::Field::statistic, paper::Field::p, paper::Field::df,
        paper::Field::ci_low, paper::Field::ci_high, paper::Field::stars})
    recomputed.values[field].reset();
  recomputed.robustness = {};
  recomputed.alternatives.clear();
}

}  // namespace

Matches load_claims(provenance::Packet& packet) {
  return packet.contains(Matches::kFile) ? packet.load<Matches>()
                                         : Matches{.claims = packet.load<Claims>().claims};
}

std::vector<TracedClaim> load_traced_claims(provenance::Packet& packet) {
  const Matches matches = load_claims(packet);
  std::vector<TracedClaim> claims;
  for (auto& recomputed : packet.load<Recomputations>().results) {
    const std::size_t index = recomputed.claim_index;
    if (index >= matches.claims.size())
      throw make_setup_error("packet.stale",
                             fmt::format("recomputed.json has a result for claim index {}, and the packet "
                                         "has {} claims",
                                         index, matches.claims.size()),
                             "rerun recompute");
    TracedClaim& traced = claims.emplace_back(matches.claims[index], std::move(recomputed));
    if (index < matches.inferences.size()) traced.inference = matches.inferences[index];
    traced.queries = make_output_queries(traced, traced.recomputed);
    if (traced.inference && traced.inference->unsupported_errors_source)
      clear_error_dependent_values(traced.recomputed);
  }
  return claims;
}

std::vector<NumberQuery> make_output_queries(const TracedClaim& traced, const StatisticValues& statistics) {
  const auto primary = make_primary_query(traced.claim, statistics);
  if (!primary) return {};
  std::vector queries{*primary};
  if (traced.inference && traced.inference->is_reversed) {
    queries.emplace_back(*primary).value = -primary->value;
  } else if (traced.claim.conventions.transform == Conventions::Transform::exp && primary->value > 0) {
    queries.emplace_back(*primary).value = std::log(primary->value);
  }
  if (traced.inference && !traced.inference->label.empty())
    queries.emplace_back(*primary).label = traced.inference->label;
  return queries;
}

NumberQuery make_printed_number_query(const paper::ReportedValue& reported, const Claim& claim) {
  // Just under half a unit, so that a longer number that rounds to it matches and an adjacent one does not.
  return {.value = static_cast<double>(reported.printed.value),
          .uncertainty = 0.49 * std::pow(10, reported.printed.last_digit),
          .last_digit = reported.printed.last_digit,
          .label = claim.term.value_or("")};
}

}  // namespace referee::audit
