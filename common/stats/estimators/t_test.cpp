// Welch's, the pooled and the paired t-test of the first level minus the second, and the test of one mean
// against zero.
#include <algorithm>
#include <array>
#include <cmath>

#include "stats/design/variable_list.hpp"
#include "stats/estimators/estimator.hpp"

namespace referee::stats {
namespace {

struct MeanDifference {
  // Without `second`, the mean of `first` is compared with zero.
  MeanDifference(const Moments& first, const std::optional<Moments>& second, bool is_pooled)
      : estimate(first.mean - (second ? second->mean : 0)),
        df(first.count - 1),
        variance(first.get_variance() / first.count) {
    if (!second) return;
    if (is_pooled) {
      df = first.count + second->count - 2;
      variance =
          (first.sum_of_squares + second->sum_of_squares) / df * ((1 / first.count) + (1 / second->count));
      return;
    }
    const double second_variance = second->get_variance() / second->count;
    df = std::pow(variance + second_variance, 2) /
         ((variance * variance / df) + (second_variance * second_variance / (second->count - 1)));
    variance += second_variance;
  }

  double estimate;
  double df;
  double variance;
};

// The one or two samples whose means are tested. A paired test has one, of differences.
struct TestSamples {
  struct Observation {
    std::uint32_t sample_index = 0;
    double value =
        data::kMissing;  // stays NaN for the second row of a pair, and for a row without its partner
  };

  [[nodiscard]] MeanDifference compute_difference(const Observation* deleted = nullptr) const {
    auto remaining = moments;
    if (deleted != nullptr)
      remaining.at(deleted->sample_index) = remaining.at(deleted->sample_index).remove_value(deleted->value);
    return {remaining[0], has_two_samples ? std::optional(remaining[1]) : std::nullopt, is_pooled};
  }

  void compute_moments() {
    std::array<data::Numbers, 2> values;
    for (const auto& [sample_index, value] : observations) {
      if (!std::isnan(value)) values.at(sample_index).push_back(value);
    }
    moments = {Moments(values[0]), Moments(values[1])};
  }

  std::vector<Observation> observations;  // by frame index
  std::array<Moments, 2> moments{Moments({}), Moments({})};
  bool has_two_samples = false;
  bool is_pooled = false;
  double error_bound = 0;
};

std::size_t find_first_table_row(const ModelFrame& frame, const Groups& groups, std::uint32_t group) {
  return frame.get_table_row(
      static_cast<std::size_t>(std::ranges::find(groups.codes, group) - groups.codes.begin()));
}

TwoGroupDetails make_two_groups(const ModelFrame& frame, NamedValues outcome,
                                const ListedVariable& variable) {
  auto groups = std::make_shared<const Groups>(group_values(*frame.select_rows(variable.column->values)));
  if (groups->count != 2)
    throw make_input_error(
        "model.not_two_groups",
        fmt::format("`{}` has {} levels here, and a t-test takes two", variable.name, groups->count),
        "choose two with `subset`; for two columns write ~ x + y");
  const auto get_group_name = [&](std::uint32_t group) {
    return get_level_name(*variable.column, find_first_table_row(frame, *groups, group));
  };
  return {std::move(outcome), variable.name, groups, {get_group_name(0), get_group_name(1)}};
}

// Rows are paired in table order within each level. An incomplete row retains its position, and so removes
// its partner.
void pair_rows(const ModelFrame& frame, const data::Column& group_column, const TwoGroupDetails& details,
               TestSamples& samples) {
  // For each level, its table rows, with their frame indexes if they are complete.
  std::array<std::vector<std::pair<std::size_t, std::optional<std::size_t>>>, 2> rows;
  for (std::size_t i = 0; i < frame.size(); ++i)
    rows.at(details.groups->codes[i]).emplace_back(frame.get_table_row(i), i);
  for (std::uint32_t group = 0; group < 2; ++group) {
    const double level = group_column.at(find_first_table_row(frame, *details.groups, group));
    for (const std::uint32_t row : frame.omitted_rows) {
      if (group_column.at(row) == level) rows.at(group).emplace_back(row, std::nullopt);
    }
    std::ranges::sort(rows.at(group));
  }
  if (rows[0].size() != rows[1].size())
    throw make_input_error("model.unpaired",
                           fmt::format("the two levels have {} and {} rows, so they cannot be paired",
                                       rows[0].size(), rows[1].size()),
                           "give each a row for every pair, with NA where a value is missing");
  const data::Numbers& outcomes = *details.outcome.values;
  for (std::size_t pair = 0; pair < rows[0].size(); ++pair) {
    const auto first = rows[0][pair].second;
    const auto second = rows[1][pair].second;
    if (first && second) samples.observations[*first].value = outcomes[*first] - outcomes[*second];
  }
}

FitDetails fill_test_samples(const ModelFrame& frame, const ModelSpec& spec, TestSamples& samples) {
  const auto variables = list_variables(frame, spec);
  const NamedValues outcome{variables[0].name, variables[0].select_numbers(frame)};
  const bool is_paired = spec.options.variant == "paired";
  samples.error_bound = 2 * Moments(*outcome.values).error_bound;
  samples.observations.resize(frame.size());
  if (variables.size() == 1) {
    for (std::size_t i = 0; i < frame.size(); ++i) samples.observations[i].value = (*outcome.values)[i];
    return OneSampleDetails{outcome};
  }
  if (!spec.responses.empty()) {
    TwoGroupDetails details = make_two_groups(frame, outcome, variables[1]);
    samples.has_two_samples = !is_paired;
    if (is_paired) pair_rows(frame, *variables[1].column, details, samples);
    for (std::size_t i = 0; i < frame.size() && !is_paired; ++i)
      samples.observations[i] = {details.groups->codes[i], (*outcome.values)[i]};
    return details;
  }
  const NamedValues second{variables[1].name, variables[1].select_numbers(frame)};
  if (!is_paired)
    throw make_input_error(
        "model.wrong_shape",
        fmt::format("the two columns `{}` and `{}` make a paired test", outcome.name, second.name),
        "add `variant: paired`, or write it like y ~ group");
  samples.error_bound += 2 * Moments(*second.values).error_bound;
  for (std::size_t i = 0; i < frame.size(); ++i)
    samples.observations[i].value = (*outcome.values)[i] - (*second.values)[i];
  return PairedColumnsDetails{outcome, second};
}

TermResult test_mean_difference(const TestSamples& samples) {
  const MeanDifference difference = samples.compute_difference();
  const double std_error = std::sqrt(difference.variance);
  const double count = samples.moments[0].count + samples.moments[1].count;
  if (!(difference.df > 0) || !(std_error > samples.error_bound))
    throw make_input_error("model.no_variation",
                           fmt::format("the values (n = {}) are too few, or too alike, for a t-test", count),
                           "check the `subset`");
  const double df = difference.df;
  return {.estimate = Approximation{difference.estimate, samples.error_bound},
          .std_error = Approximation{std_error, samples.error_bound},
          .df = Approximation{df, df == std::trunc(df) ? 0 : 8 * df * samples.error_bound / std_error},
          .observation_count = count,
          .distribution = {Distribution::Family::t, df}};
}

Influence compute_t_test_influence(const std::shared_ptr<const TestSamples>& samples) {
  const MeanDifference full = samples->compute_difference();
  Influence influence{.min_df = full.df - 1, .max_df = full.df};
  if (samples->has_two_samples && !samples->is_pooled) {
    for (const auto& observation : samples->observations) {
      const double df = samples->compute_difference(&observation).df;
      influence.min_df = std::fmin(influence.min_df, df);
      influence.max_df = std::fmax(influence.max_df, df);
    }
  }
  influence.fill_block = make_block_filler([samples, full](std::size_t index) {
    const auto& observation = samples->observations[index];
    if (std::isnan(observation.value)) return Deletion{.shift = data::kMissing};
    const MeanDifference reduced = samples->compute_difference(&observation);
    if (reduced.variance < 1e-6 * full.variance) return Deletion{.needs_refit = true};
    return make_exact_deletion(reduced.estimate - full.estimate,
                               reduced.estimate / std::sqrt(reduced.variance));
  });
  return influence;
}

FitResult fit_t_test(const ModelFrame& frame, const ModelSpec& spec) {
  const auto samples = std::make_shared<TestSamples>();
  samples->is_pooled = spec.options.variant == "pooled";
  FitDetails details = fill_test_samples(frame, spec, *samples);
  samples->compute_moments();
  return {.tests = {test_mean_difference(*samples)},
          .details = std::move(details),
          .compute_influence = [samples](std::size_t /*term_index*/) {
            return compute_t_test_influence(samples);
          }};
}

}  // namespace

Estimator make_t_test_estimator() {
  return {
      .name = "t-test",
      .variants = {"welch", "pooled", "paired"},
      .variant_aliases = {{"student", "pooled"}},
      .features = {Feature::test_distribution, Feature::one_sided_test},
      .test_kind = TestKind::mean_difference,
      .validate =
          [](const ModelSpec& spec) { require_variable_list(spec, 1, 2, "y ~ group, or ~ y for one mean"); },
      .fit = fit_t_test};
}

}  // namespace referee::stats
