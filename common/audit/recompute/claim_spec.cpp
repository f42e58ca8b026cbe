#include "audit/recompute/claim_spec.hpp"

#include <algorithm>
#include <array>

#include "core/base/text.hpp"
#include "stats/design/design.hpp"
#include "stats/estimators/registry.hpp"

namespace referee::audit {
namespace {

std::optional<std::string> normalize_variant(const stats::Estimator& estimator,
                                             const std::optional<std::string>& requested_variant) {
  const auto& variants = estimator.variants;
  if (!requested_variant) return variants.empty() ? std::nullopt : std::optional(variants.front());
  std::string name = replace_all(replace_all(to_lower(*requested_variant), " ", "-"), "_", "-");
  const auto alias = estimator.variant_aliases.find(replace_all(replace_all(name, "type-", ""), "type", ""));
  if (alias != estimator.variant_aliases.end()) return alias->second;
  if (std::ranges::contains(variants, name)) return name;
  throw make_input_error(
      "model.unsupported",
      fmt::format("`variant: {}` is not supported for `{}`", *requested_variant, estimator.name),
      variants.empty() ? "remove it" : "the choices are " + join(variants, ", "));
}

Error make_unsupported_key_error(const stats::Estimator& estimator, std::string_view key) {
  const auto estimators = stats::list_estimators();
  const auto with_instruments = std::ranges::find_if(
      estimators, [](const stats::Estimator& other) { return other.supports(stats::Feature::instruments); });
  return make_input_error("model.unsupported",
                          fmt::format("`{}` is not supported for `{}`", key, estimator.name),
                          key == "instruments" ? fmt::format("use `method: {}`", with_instruments->name)
                                               : "remove it from the claim");
}

stats::CovarianceSpec make_covariance_spec(const Claim& claim) {
  using Type = stats::HcCovariance::Type;
  using enum Conventions::SmallSample;
  const auto small_sample = claim.conventions.small_sample;
  const auto make_hc = [&](Type type) { return stats::HcCovariance{type, small_sample != simple}; };
  switch (claim.vcov) {
    case Vcov::iid: break;
    case Vcov::hc0: return make_hc(Type::hc0);
    case Vcov::hc1: return make_hc(Type::hc1);
    case Vcov::hc2: return make_hc(Type::hc2);
    case Vcov::hc3: return make_hc(Type::hc3);
    case Vcov::hc4: return make_hc(Type::hc4);
    case Vcov::cluster:
      return stats::ClusterCovariance{
          .corrects_for_rank = small_sample != simple,
          .uses_min_cluster_count = small_sample == full || small_sample == simple,
          .counts_nested_effects = small_sample == dummies};
  }
  return stats::ClassicalCovariance{.divides_by_n = claim.conventions.divisor == Conventions::Divisor::n};
}

stats::TestOptions make_test_options(const Conventions& conventions) {
  stats::TestOptions options;
  if (conventions.distribution == Conventions::Distribution::t)
    options.family = stats::Distribution::Family::t;
  if (conventions.distribution == Conventions::Distribution::normal)
    options.family = stats::Distribution::Family::normal;
  if (conventions.alternative == Conventions::Tail::greater) options.tail = stats::Tail::greater;
  if (conventions.alternative == Conventions::Tail::less) options.tail = stats::Tail::less;
  return options;
}

// Returns the sorted components of an interaction, without spaces and backquotes.
std::vector<std::string> make_term_key(std::string term, bool ignores_case) {
  if (ignores_case) term = to_lower(term);
  std::erase_if(term, [](char c) { return is_space(c) || c == '`'; });
  const auto pieces = split(term, ':');
  std::vector<std::string> components(pieces.begin(), pieces.end());
  std::ranges::sort(components);
  return components;
}

}  // namespace

languages::ParsedModel parse_model(const Model& model, std::span<const std::string> column_names) {
  const stats::Estimator* estimator = stats::find_estimator(model.method);
  const auto supports = [&](stats::Feature feature) {
    return estimator != nullptr && estimator->supports(feature);
  };
  return languages::ParsedModel({.formula = model.formula,
                                 .subset = model.subset,
                                 .weights = model.weights,
                                 .cluster = model.cluster,
                                 .by = model.by,
                                 .rejects_missing = model.rejects_missing,
                                 .accepts_instruments = supports(stats::Feature::instruments),
                                 .accepts_trial_counts = supports(stats::Feature::trial_counts)},
                                column_names);
}

bool supports_convention(const stats::Estimator& estimator, std::string_view key) {
  using enum stats::Feature;
  // The other keys only change how a number is printed.
  static const std::map<std::string_view, stats::Feature> features{
      {"distribution", test_distribution},  {"alternative", one_sided_test},
      {"divisor", variance_divisor},        {"information", observed_information},
      {"dispersion", estimated_dispersion}, {"small_sample", small_sample_correction},
      {"interval", profile_interval}};
  return !features.contains(key) || estimator.supports(features.at(key));
}

Claim validate_claim(Claim claim) {
  using enum stats::Feature;
  const stats::Estimator& estimator = stats::get_estimator(claim.model.method);
  const languages::ParsedModel model = parse_model(claim.model);
  const stats::ModelSpec spec = model.make_spec();
  claim.model.variant = normalize_variant(estimator, claim.model.variant);
  for (const auto& [key, value] : claim.conventions.list_non_default()) {
    if (!supports_convention(estimator, key)) throw make_unsupported_key_error(estimator, key);
  }
  const bool is_robust = claim.vcov != Vcov::iid || !model.clusters.empty();
  for (const auto& [key, feature, is_used] :
       {std::tuple("weights", weights, spec.weight_kind != stats::WeightKind::none),
        {"vcov", robust_covariance, is_robust},
        {"offset", offset, spec.has_offset},
        {"fixed effects", absorbed_effects, !spec.absorbed_effects.empty()},
        {"instruments", instruments, spec.instruments.has_value()}}) {
    if (is_used && !estimator.supports(feature)) throw make_unsupported_key_error(estimator, key);
  }
  if (claim.vcov == Vcov::cluster && (model.clusters.empty() || model.clusters.size() > 2))
    throw make_input_error("model.unsupported",
                           fmt::format("`vcov: cluster` takes one or two variables, and `cluster` names {}",
                                       model.clusters.size()),
                           "name them, like `cluster: state + year`");
  estimator.validate(spec);
  return claim;
}

stats::FitOptions make_fit_options(const stats::Estimator& estimator, const Claim& claim) {
  return {.variant = claim.model.variant.value_or(""),
          .uses_observed_information = estimator.has_distinct_information &&
                                       claim.conventions.information == Conventions::Information::observed,
          .divides_variance_by_n = !estimator.supports(stats::Feature::robust_covariance) &&
                                   claim.conventions.divisor == Conventions::Divisor::n};
}

stats::InferenceOptions make_inference_options(const Claim& claim) {
  return {.covariance = make_covariance_spec(claim),
          .estimates_dispersion = claim.conventions.dispersion == Conventions::Dispersion::estimated,
          .uses_profile_interval = claim.conventions.interval == Conventions::Interval::profile,
          .test = make_test_options(claim.conventions)};
}

std::size_t find_term(std::span<const std::string> names, const std::optional<std::string>& term) {
  // The dummies of expanded fixed effects come first, and have no names.
  const auto unnamed_count = static_cast<std::size_t>(std::ranges::count(names, ""));
  if (unnamed_count > 0) return unnamed_count + find_term(names.subspan(unnamed_count), term);
  const bool has_intercept = !names.empty() && names[0] == stats::kIntercept;
  if (!term) {
    if (names.size() == 1 || (names.size() == 2 && has_intercept)) return names.size() - 1;
    throw make_input_error("model.no_term", "the claim does not say which term it is about",
                           "add `term`; " + format_suggestion("", names));
  }
  if (const auto exact = std::ranges::find(names, *term); exact != names.end())
    return static_cast<std::size_t>(exact - names.begin());
  for (const bool ignores_case : {false, true}) {
    const auto has_same_key = [&, key = make_term_key(*term, ignores_case)](const std::string& name) {
      return make_term_key(name, ignores_case) == key;
    };
    if (std::ranges::count_if(names, has_same_key) == 1)
      return static_cast<std::size_t>(std::ranges::find_if(names, has_same_key) - names.begin());
  }
  // R reads a column of T and F as logical, and fixest prefixes an instrumented term with `fit_`.
  const std::array aliases{replace_all(*term, "TRUE", "T"), term->substr(term->starts_with("fit_") ? 4 : 0)};
  for (const std::string& alias : aliases) {
    if (std::ranges::contains(names, alias)) return find_term(names, alias);
  }
  constexpr std::array<std::string_view, 4> kInterceptNames{"intercept", "const", "constant", "_cons"};
  if (has_intercept && std::ranges::contains(kInterceptNames, to_lower(*term))) return 0;
  throw make_input_error("model.unknown_term", fmt::format("the model has no term `{}`", *term),
                         format_suggestion(*term, names));
}

}  // namespace referee::audit
