#include "audit/recompute/convention_search.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/base/text.hpp"

namespace referee::audit {
namespace {

template <class Value>
bool assign_if_different(Value& target, const Value& value) {
  return std::exchange(target, value) != value;
}

template <class Enum>
ConventionChange make_change(std::string key, Enum Conventions::* member, Enum value) {
  return {std::move(key), std::string(get_enum_name(value)),
          [member, value](Claim& claim) { return assign_if_different(claim.conventions.*member, value); }};
}

ConventionChange make_change(std::string key, double Conventions::* member, double value) {
  return {std::move(key), fmt::format("{:.12g}", value),
          [member, value](Claim& claim) { return assign_if_different(claim.conventions.*member, value); }};
}

// Every value of every key that an estimator supports. Both searches select their candidates from this list.
class SupportedChanges {
 public:
  SupportedChanges(const stats::Estimator& estimator, bool has_intervals) : estimator_(estimator) {
    const bool is_regression = estimator.supports(stats::Feature::robust_covariance);
    if (is_regression) add_vcov_changes();
    if (!estimator.has_distinct_estimands) add_variant_changes();
    add_enum_changes("divisor", &Conventions::divisor);
    add_enum_changes("distribution", &Conventions::distribution);
    add_enum_changes("information", &Conventions::information);
    add_enum_changes("dispersion", &Conventions::dispersion);
    add_enum_changes("alternative", &Conventions::alternative);
    add_enum_changes("small_sample", &Conventions::small_sample);
    if (has_intervals) add_enum_changes("interval", &Conventions::interval);
    if (is_regression) add_enum_changes("transform", &Conventions::transform);
    if (!has_intervals) return;
    for (const double level : {0.9, 0.95, 0.99})
      changes.push_back(make_change("level", &Conventions::level, level));
  }

  // Returns the convention that sets each key to its value, or nullopt if the estimator does not support one.
  [[nodiscard]] std::optional<Convention> find_convention(
      std::initializer_list<std::pair<std::string_view, std::string_view>> settings) const {
    Convention convention;
    for (const auto& setting : settings) {
      const auto found = std::ranges::find_if(changes, [&](const ConventionChange& change) {
        return change.key == setting.first && change.value == setting.second;
      });
      if (found == changes.end()) return std::nullopt;
      convention.push_back(*found);
    }
    return convention;
  }

  std::vector<ConventionChange> changes;

 private:
  void add_vcov_changes() {
    for (const auto& name : list_enum_names<Vcov>()) {
      const Vcov vcov = parse_enum<Vcov>(name).value_or(Vcov{});
      changes.push_back({"vcov", std::string(get_enum_name(vcov)),
                         [vcov](Claim& claim) { return assign_if_different(claim.vcov, vcov); }});
    }
  }

  void add_variant_changes() {
    for (const std::string& variant : estimator_.variants) {
      changes.push_back({"variant", variant, [variant](Claim& claim) {
                           return std::exchange(claim.model.variant, variant) != variant;
                         }});
    }
  }

  template <class Enum>
  void add_enum_changes(const std::string& key, Enum Conventions::* member) {
    if (!supports_convention(estimator_, key)) return;
    for (const auto& name : list_enum_names<Enum>())
      changes.push_back(make_change(key, member, parse_enum<Enum>(name).value_or(Enum{})));
  }

  const stats::Estimator& estimator_;
};

// Returns the change by the power of ten that is nearest to the ratio of the printed and the recomputed
// value.
std::optional<ConventionChange> find_scale_change(const Claim& claim, const StatisticValues& recomputed) {
  for (const auto& [field, text, printed] : paper::parse_reported_values(claim.reported)) {
    const double ratio = std::abs(static_cast<double>(printed.value) / recomputed.values[field].value_or(0));
    if ((field != paper::Field::estimate && field != paper::Field::std_error) || !std::isnormal(ratio))
      continue;
    const double power = std::round(std::log10(ratio));
    if (power == 0) break;
    return make_change("scale", &Conventions::scale, claim.conventions.scale * std::pow(10, power));
  }
  return std::nullopt;
}

// Returns the changes of one key that can alter the values of `claim`.
std::vector<ConventionChange> list_claim_changes(const FitCache& fits, const Claim& claim,
                                                 const StatisticValues& recomputed) {
  const bool has_intervals = claim.reported.contains("ci_low") || claim.reported.contains("ci_high");
  auto changes = SupportedChanges(fits.estimator, has_intervals).changes;
  std::erase_if(changes, [&](const ConventionChange& change) {
    Claim changed = claim;
    // Without fixed effects, `dummies` is the same as `separate`.
    return !change.apply(changed) || (change.value == "cluster" && !claim.model.cluster) ||
           (change.value == "dummies" && fits.spec.absorbed_effects.empty());
  });
  if (auto scale = find_scale_change(claim, recomputed)) changes.push_back(std::move(*scale));
  return changes;
}

std::vector<Convention> list_change_pairs(std::span<const ConventionChange> changes) {
  std::vector<Convention> pairs;
  for (const auto& [index, first] : std::views::enumerate(changes)) {
    for (const ConventionChange& second : changes.subspan(index + 1)) {
      // A profile interval costs many fits, and does not depend on the standard error.
      if (first.key != second.key && second.key != "interval") pairs.push_back({first, second});
    }
  }
  return pairs;
}

std::string format_convention(const Convention& convention) {
  std::vector<std::string> lines;
  for (const ConventionChange& change : convention)
    lines.push_back(fmt::format("`{}: {}`", change.key, change.value));
  return join(lines, " and ");
}

void add_cluster_conventions(const SupportedChanges& supported, const ClusterChoice& choice,
                             std::vector<Convention>& conventions) {
  const ConventionChange cluster{"cluster", choice.cluster, [choice](Claim& claim) {
                                   claim.model.data = choice.data;
                                   return std::exchange(claim.model.cluster, choice.cluster) !=
                                          choice.cluster;
                                 }};
  for (const std::string_view small_sample : {"separate", "simple", "full", "dummies"}) {
    auto convention = supported.find_convention({{"vcov", "cluster"}, {"small_sample", small_sample}});
    if (!convention) continue;
    convention->push_back(cluster);
    const bool is_first = choice.is_preferred && small_sample != "dummies";
    conventions.insert(is_first ? conventions.begin() : conventions.end(), std::move(*convention));
  }
}

}  // namespace

std::size_t ConventionTrial::count_unmatched(paper::Rounding rounding) const {
  std::size_t count = 0;
  for (const auto& [claim, result] : std::views::zip(claims, results)) {
    const auto reported = paper::parse_reported_values(claim.reported);
    count += reported.size() - result.count_agreement(paper::Agreement::match, reported, rounding);
  }
  return count;
}

void ConventionSearch::run(
    std::span<const Convention> conventions,
    const std::function<SearchAction(const Convention&, ConventionTrial)>& visit) const {
  const auto try_convention = [&](const Convention& convention) {
    ConventionTrial trial{{claims.begin(), claims.end()}};
    for (Claim& claim : trial.claims) {
      for (const ConventionChange& change : convention) change.apply(claim);
    }
    trial.results = evaluate_claims(trial.claims);
    return visit(convention, std::move(trial));
  };
  for (const Convention& convention : conventions) {
    SearchAction action = try_convention(convention);
    if (action == SearchAction::refine && refinement) {
      Convention refined = convention;
      refined.push_back(*refinement);
      action = try_convention(refined);
    }
    if (action == SearchAction::stop) return;
  }
}

std::vector<Alternative> find_matching_alternatives(FitCache& fits, const Claim& claim,
                                                    const StatisticValues& recomputed) {
  const auto matches = [](const ConventionTrial& trial) {
    return trial.count_unmatched(paper::Rounding::nearest) == 0 ||
           trial.count_unmatched(paper::Rounding::truncate) == 0;
  };
  std::vector<Alternative> alternatives;
  bool is_explained = matches({{claim}, {recomputed}});
  const auto record_trial = [&](std::string declaration, const ConventionTrial& trial) {
    if (matches(trial)) alternatives.push_back({std::move(declaration), trial.results.front()});
    is_explained = is_explained || trial.count_unmatched(claim.rounding) == 0;
  };
  const auto evaluate_claim = [&](std::span<const Claim> changed) -> std::vector<StatisticValues> {
    try {
      return {compute_printed_values(fits.estimate_claim(changed.front()), changed.front())};
    } catch (const Error& error) {
      if (error.owner != ErrorOwner::submitter) throw;
      return {StatisticValues()};
    }
  };
  const auto visit_trial = [&](const Convention& convention, const ConventionTrial& trial) {
    record_trial(format_convention(convention), trial);
    return SearchAction::next;
  };

  for (const paper::Field field : std::span(kRSquaredFields).subspan(1)) {
    if (!claim.reported.contains("r_squared")) break;
    StatisticValues relabelled = recomputed;
    relabelled.values[paper::Field::r_squared] = recomputed.values[field];
    relabelled.residue[paper::Field::r_squared].reset();
    record_trial(fmt::format("`{}` in place of `r_squared`", get_enum_name(field)), {{claim}, {relabelled}});
  }
  const std::vector<ConventionChange> changes = list_claim_changes(fits, claim, recomputed);
  std::vector<Convention> single_changes;
  single_changes.reserve(changes.size());
  for (const ConventionChange& change : changes) single_changes.push_back({change});
  const ConventionSearch search{.claims = {&claim, 1}, .evaluate_claims = evaluate_claim};
  search.run(single_changes, visit_trial);
  if (!is_explained) search.run(list_change_pairs(changes), visit_trial);
  return alternatives;
}

ConventionChange make_distribution_swap(const stats::Estimator& estimator) {
  return {"distribution", "t or normal", [is_always_t = estimator.is_least_squares](Claim& claim) {
            using enum Conventions::Distribution;
            const bool defaults_to_t =
                is_always_t || claim.conventions.dispersion == Conventions::Dispersion::estimated;
            return assign_if_different(claim.conventions.distribution, defaults_to_t ? normal : t);
          }};
}

std::vector<Convention> list_software_conventions(const stats::Estimator& estimator,
                                                  std::span<const ClusterChoice> clusters,
                                                  bool has_intervals) {
  const SupportedChanges supported(estimator, has_intervals);
  std::vector<Convention> conventions(1);
  const auto add_if_supported =
      [&](std::initializer_list<std::pair<std::string_view, std::string_view>> settings) {
        if (auto convention = supported.find_convention(settings))
          conventions.push_back(std::move(*convention));
      };
  if (!estimator.supports(stats::Feature::robust_covariance)) {
    add_if_supported({{"alternative", "greater"}});
    add_if_supported({{"alternative", "less"}});
    return conventions;
  }
  for (const std::string_view vcov : {"HC1", "HC0", "HC2", "HC3", "HC4"}) add_if_supported({{"vcov", vcov}});
  add_if_supported({{"divisor", "n"}});
  add_if_supported({{"dispersion", "estimated"}});
  for (const ClusterChoice& choice : clusters) add_cluster_conventions(supported, choice, conventions);
  // R's confint() profiles the likelihood.
  add_if_supported({{"interval", "profile"}});
  add_if_supported({{"dispersion", "estimated"}, {"interval", "profile"}});
  const auto observed = supported.find_convention({{"information", "observed"}});
  if (!observed || !estimator.has_distinct_information) return conventions;
  std::vector<Convention> with_observed = conventions;
  for (Convention& convention : with_observed) convention.append_range(*observed);
  conventions.append_range(with_observed);
  return conventions;
}

}  // namespace referee::audit
