#include "audit/matching/conventions.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "audit/recompute/convention_search.hpp"
#include "core/base/text.hpp"
#include "stats/estimators/registry.hpp"

namespace referee::audit {
namespace {

// The relative difference that is allowed between a recomputed value and the one that the run captured. Least
// squares has a closed form, but implementations of other estimators differ in their stopping rules.
constexpr double kLeastSquaresTolerance = 1e-6;
constexpr double kGeneralTolerance = 5e-4;

// Tables label every kind of R² as `r_squared`. This renames it to the first kind that matches.
void resolve_r_squared_kind(Claim& claim, const StatisticValues& recomputed) {
  const auto printed = claim.reported.find("r_squared");
  if (printed == claim.reported.end()) return;
  const std::string text = printed->second;
  for (const paper::Field field : kRSquaredFields) {
    if (field != paper::Field::r_squared && claim.reported.contains(std::string(get_enum_name(field))))
      continue;
    if (recomputed.compare({field, "", paper::parse_printed_number(text)}, claim.rounding) !=
        paper::Agreement::match)
      continue;
    claim.reported.erase(printed);
    claim.reported.emplace(get_enum_name(field), text);
    return;
  }
}

// Compares a convention's results with the printed numbers, and with those of the author's run.
class ConventionScorer {
 public:
  ConventionScorer(const stats::Estimator& estimator, std::span<const std::size_t> term_indexes,
                   const CapturedErrors& captured_errors)
      : term_indexes_(term_indexes),
        captured_errors_(captured_errors),
        relative_tolerance_(estimator.is_least_squares ? kLeastSquaresTolerance : kGeneralTolerance) {}

  [[nodiscard]] ConventionMatch score_trial(ConventionTrial trial) const {
    ConventionMatch match{.matches_captured_errors = true};
    for (const auto& [claim, recomputed, term_index] :
         std::views::zip(trial.claims, trial.results, term_indexes_)) {
      resolve_r_squared_kind(claim, recomputed);
      const auto reported = paper::parse_reported_values(claim.reported);
      match.compared_count += reported.size();
      match.matching_std_error_count +=
          std::ranges::count_if(reported, [&](const paper::ReportedValue& value) {
            return value.field == paper::Field::std_error &&
                   recomputed.compare(value, paper::Rounding::nearest) == paper::Agreement::match;
          });
      match.matches_captured_errors =
          match.matches_captured_errors && matches_captured_error(recomputed, term_index);
    }
    match.mismatch_count = trial.count_unmatched(paper::Rounding::nearest);
    // One wrong last digit is no evidence of truncation.
    if (match.mismatch_count > 1 && trial.count_unmatched(paper::Rounding::truncate) == 0) {
      for (Claim& claim : trial.claims) claim.rounding = paper::Rounding::truncate;
      match.mismatch_count = 0;
    }
    match.claims = std::move(trial.claims);
    match.results = std::move(trial.results);
    return match;
  }

  // Signs are ignored.
  [[nodiscard]] bool matches_captured_estimates(const ConventionMatch& match,
                                                const CapturedModel& model) const {
    for (const auto& [claim, recomputed, term_index] :
         std::views::zip(match.claims, match.results, term_indexes_)) {
      const auto estimate = recomputed.values[paper::Field::estimate];
      const double captured =
          std::abs(to_printed_units(model.estimate.at(term_index).value_or(0), claim.conventions));
      if (!estimate ||
          std::abs(std::abs(*estimate) - captured) >
              relative_tolerance_ * (captured + recomputed.values[paper::Field::std_error].value_or(0)))
        return false;
    }
    return true;
  }

 private:
  // True if either standard error is absent.
  [[nodiscard]] bool matches_captured_error(const StatisticValues& recomputed, std::size_t term_index) const {
    const auto captured = term_index < captured_errors_.std_error.size()
                              ? captured_errors_.std_error[term_index]
                              : std::nullopt;
    const auto std_error = recomputed.values[paper::Field::std_error];
    return !captured || !std_error || std::abs((*std_error / *captured) - 1) < relative_tolerance_;
  }

  std::span<const std::size_t> term_indexes_;
  const CapturedErrors& captured_errors_;
  double relative_tolerance_;
};

// A convention other than the run's must explain either every number, or at least two more than the run's
// does.
std::size_t compute_match_cost(const ConventionMatch& match,
                               const std::optional<std::string>& stated_error_type) {
  const std::size_t deviation_cost = match.matches_captured_errors ? 0 : match.mismatch_count == 0 ? 1 : 6;
  return (4 * match.mismatch_count) + deviation_cost +
         (matches_stated_error_kind(match.claims[0], stated_error_type) ? 0 : 2);
}

std::vector<ClusterChoice> list_cluster_choices(const CapturedModel& model, const CapturedErrors& preferred) {
  std::vector<ClusterChoice> choices;
  for (const CapturedErrors& errors : model.errors) {
    if (errors.cluster && errors.rows)
      choices.push_back({*errors.cluster, *errors.rows, &errors == &preferred});
  }
  return choices;
}

}  // namespace

ConventionMatch select_convention(std::span<const Claim> claims, std::span<const std::size_t> term_indexes,
                                  const CapturedModel& model, const CapturedErrors& preferred,
                                  const std::optional<std::string>& stated_error_type,
                                  const DataFinder& find_data) {
  const auto is_reported = [&](const std::string& key) {
    return std::ranges::any_of(claims, [&](const Claim& claim) { return claim.reported.contains(key); });
  };
  const auto evaluate_claims = [&](std::span<const Claim> changed) {
    const auto results = recompute_claims(changed, find_data, RecomputeDepth::values_only).first.results;
    return std::vector<StatisticValues>(results.begin(), results.end());
  };
  const bool reports_tests = is_reported("p") || is_reported("stars") || is_reported("ci_low");
  // A method that referee lacks supports no convention, and its claims get no values.
  const stats::Estimator unsupported{};
  const stats::Estimator* found = stats::find_estimator(model.method.value_or(""));
  const stats::Estimator& estimator = found != nullptr ? *found : unsupported;
  const ConventionScorer scorer(estimator, term_indexes, preferred);

  ConventionMatch best;
  std::size_t best_cost = SIZE_MAX;
  bool can_match_captured_errors = false;
  const auto visit_trial = [&](const Convention& /*convention*/, ConventionTrial trial) {
    ConventionMatch match = scorer.score_trial(std::move(trial));
    can_match_captured_errors = can_match_captured_errors || match.matches_captured_errors;
    const bool matches_all = match.mismatch_count == 0;
    if (const std::size_t cost = compute_match_cost(match, stated_error_type); cost < best_cost) {
      best_cost = cost;
      best = std::move(match);
    }
    if (best_cost == 0) return SearchAction::stop;
    return matches_all ? SearchAction::next : SearchAction::refine;
  };
  ConventionSearch search{.claims = claims, .evaluate_claims = evaluate_claims};
  if (reports_tests) search.refinement = make_distribution_swap(estimator);
  search.run(
      list_software_conventions(estimator, list_cluster_choices(model, preferred), is_reported("ci_low")),
      visit_trial);
  best.has_unsupported_errors = !can_match_captured_errors && scorer.matches_captured_estimates(best, model);
  return best;
}

bool matches_stated_error_kind(const Claim& claim, const std::optional<std::string>& stated_error_type) {
  if (!stated_error_type) return true;
  if (stated_error_type == "clustered") return claim.vcov == Vcov::cluster;
  const std::string name = to_lower(*stated_error_type);
  if (name == "robust") return claim.vcov != Vcov::iid;
  if (name.starts_with("quasi"))
    return claim.vcov != Vcov::iid || claim.conventions.dispersion == Conventions::Dispersion::estimated;
  // referee computes no other kind that has a name.
  return name == "jackknife" && claim.vcov == Vcov::hc3;
}

std::string describe_convention(const Claim& claim) {
  std::vector<std::string> lines;
  if (claim.vcov != Vcov::iid) lines.push_back(fmt::format("`vcov: {}`", get_enum_name(claim.vcov)));
  if (claim.rounding != paper::Rounding::nearest) lines.emplace_back("`rounding: truncate`");
  for (const auto& [key, value] : claim.conventions.list_non_default()) {
    if (key != "legend") lines.push_back(fmt::format("`{}: {}`", key, value));
  }
  return join(lines, ", ");
}

}  // namespace referee::audit
