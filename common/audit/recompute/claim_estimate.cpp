#include "audit/recompute/claim_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "audit/recompute/claim_spec.hpp"

namespace referee::audit {
namespace {

void store_approximation(StatisticValues& statistics, paper::Field field,
                         const std::optional<stats::Approximation>& number) {
  if (!number) return;
  statistics.values[field] = number->value;
  statistics.uncertainty[field] = number->error_bound;
  statistics.residue[field] = number->residue;
}

// Without a legend, there is a count only if the two common legends agree.
void add_star_count(const Conventions& conventions, StatisticValues& statistics) {
  const auto p = statistics.values[paper::Field::p];
  if (!p) return;
  const double error_bound = statistics.uncertainty[paper::Field::p].value_or(0);
  std::vector<std::vector<double>> legends{conventions.legend};
  if (conventions.legend.empty()) legends = {{.1, .05, .01}, {.05, .01, .001}};
  std::set<std::ptrdiff_t> counts;
  for (const auto& legend : legends) {
    for (const double limit : {*p - error_bound, *p + error_bound})
      counts.insert(std::ranges::count_if(legend, [&](double threshold) { return limit < threshold; }));
  }
  if (counts.size() == 1) statistics.values[paper::Field::stars] = static_cast<double>(*counts.begin());
}

void convert_to_printed_units(const Conventions& conventions, StatisticValues& statistics) {
  const bool is_ratio = conventions.transform == Conventions::Transform::exp;
  if (!is_ratio && conventions.scale == 1) return;
  statistics.residue = {};
  const double estimate = statistics.values[paper::Field::estimate].value_or(0);
  const double slope_error =
      is_ratio ? statistics.uncertainty[paper::Field::estimate].value_or(0) * conventions.scale : 0;
  for (const paper::Field field :
       {paper::Field::estimate, paper::Field::std_error, paper::Field::ci_low, paper::Field::ci_high}) {
    auto& value = statistics.values[field];
    if (!value) continue;
    // The standard error of a ratio is by the delta method.
    const bool is_std_error = field == paper::Field::std_error;
    const double slope =
        conventions.scale * (is_ratio ? to_printed_units(is_std_error ? estimate : *value, conventions) : 1);
    value = is_std_error ? *value * slope : to_printed_units(*value, conventions);
    statistics.uncertainty[field] = (statistics.uncertainty[field].value_or(0) * slope) +
                                    (std::abs(*value) * (1e-15 + (is_std_error ? slope_error : 0)));
  }
}

}  // namespace

bool reports_r_squared(const Claim& claim) {
  return std::ranges::any_of(claim.reported,
                             [](const auto& entry) { return entry.first.ends_with("r_squared"); });
}

double to_printed_units(double estimate, const Conventions& conventions) {
  return conventions.transform == Conventions::Transform::exp ? std::exp(estimate * conventions.scale)
                                                              : estimate * conventions.scale;
}

StatisticValues to_statistic_values(const ClaimEstimate& estimate) {
  const stats::TermResult& term = estimate.term;
  StatisticValues statistics;
  store_approximation(statistics, paper::Field::estimate, term.estimate);
  store_approximation(statistics, paper::Field::std_error, term.std_error);
  store_approximation(statistics, paper::Field::statistic, term.statistic);
  store_approximation(statistics, paper::Field::p, term.p);
  store_approximation(statistics, paper::Field::n, stats::Approximation{term.observation_count});
  store_approximation(statistics, paper::Field::df, term.df);
  store_approximation(statistics, paper::Field::df2, term.denominator_df);
  for (const auto& [field, number] : estimate.fit_statistics) store_approximation(statistics, field, number);
  return statistics;
}

StatisticValues compute_printed_values(ClaimEstimate estimate, const Claim& claim) {
  const auto supplied_p = stats::get_value(estimate.term.p);
  stats::add_test(estimate.term, make_inference_options(claim).test);
  StatisticValues statistics = to_statistic_values(estimate);
  if (supplied_p) statistics.values[paper::Field::p] = supplied_p;
  if (const auto interval = stats::compute_confidence_interval(estimate.term, claim.conventions.level)) {
    store_approximation(statistics, paper::Field::ci_low, interval->first);
    store_approximation(statistics, paper::Field::ci_high, interval->second);
  }
  if (claim.reported.contains("stars")) add_star_count(claim.conventions, statistics);
  convert_to_printed_units(claim.conventions, statistics);
  for (const paper::Field field : paper::kFields) {
    if (std::isfinite(statistics.values[field].value_or(0) + statistics.uncertainty[field].value_or(0)))
      continue;
    statistics.values[field] = statistics.uncertainty[field] = statistics.residue[field] = std::nullopt;
  }
  return statistics;
}

}  // namespace referee::audit
