#include "audit/alignment/derived_values.hpp"

#include <algorithm>
#include <cmath>

#include "core/regex/regex.hpp"
#include "stats/numeric/distributions.hpp"

namespace referee::audit::alignment {
namespace {

using Family = stats::Distribution::Family;

constexpr double kMaxDegreesOfFreedom = 1e9;

std::optional<double> find_row_value(const ComputedRow& row, std::span<const Quantity> quantities,
                                     Quantity quantity) {
  for (std::size_t column = 0; column < std::min(quantities.size(), row.values.size()); ++column) {
    const std::optional<double>& value = row.values[column];
    if (quantities[column] == quantity && value && std::isfinite(*value)) return value;
  }
  return std::nullopt;
}

std::optional<double> validate_df(std::optional<double> df) {
  return df && *df >= 1 && *df <= kMaxDegreesOfFreedom ? df : std::nullopt;
}

stats::Distribution make_signed_distribution(std::optional<double> df) {
  return df ? stats::Distribution{Family::t, *df} : stats::Distribution{Family::normal};
}

void add_anova_values(const ComputedTable& table, std::span<const Quantity> quantities, std::size_t row,
                      std::vector<DerivedValue>& values) {
  constexpr std::size_t kMaxAnovaRows = 200;
  const auto f = find_row_value(table.rows[row], quantities, Quantity::f);
  const auto df = find_row_value(table.rows[row], quantities, Quantity::df);
  if (!f || !df || table.rows.size() > kMaxAnovaRows) return;
  auto df2 = find_row_value(table.rows[row], quantities, Quantity::df2);
  for (std::size_t next = row + 1; !df2 && next < table.rows.size(); ++next) {
    if (!table.rows[next].label.contains("esidual")) continue;
    df2 = find_row_value(table.rows[next], quantities, Quantity::df);
    if (df2) values.push_back({"df2", Quantity::df2, *df2});
  }
  if (df2) values.push_back({"partial eta squared", Quantity::eta_squared, *f * *df / ((*f * *df) + *df2)});
  double total = 0;
  for (const ComputedRow& other : table.rows)
    total += find_row_value(other, quantities, Quantity::sum_sq).value_or(0);
  if (const auto sum_sq = find_row_value(table.rows[row], quantities, Quantity::sum_sq))
    values.push_back({"eta squared", Quantity::eta_squared, *sum_sq / total});
}

void add_cohens_d(const ComputedTable& table, double t, double df, std::vector<DerivedValue>& values) {
  const std::string title = table.model ? parse_label(table.model->estimator.value_or("")).key : "";
  if (title.contains("paired") || title.contains("onesample"))
    values.push_back({"d", Quantity::d, t / std::sqrt(df + 1)});
  if (title.contains("twosample") || title.contains("welch") || title.contains("independent")) {
    values.push_back({"d for equal groups", Quantity::d, 2 * t / std::sqrt(df + 2)});
    values.push_back({"d from df", Quantity::d, 2 * t / std::sqrt(df)});
  }
}

}  // namespace

ValueDeriver::ValueDeriver(std::string_view paper_text)
    : levels_{95}, is_standardization_mentioned_(mentions_standardization(paper_text)) {
  for (const int level : {90, 99}) {
    if (Regex(fmt::format(R"((?i){} ?(?:%|percent) (?:C\.?I|conf))", level)).search(paper_text))
      levels_.push_back(level);
  }
}

void ValueDeriver::add_intervals(double estimate, double std_error, std::optional<double> df,
                                 std::vector<DerivedValue>& values) {
  for (const int level : levels_) {
    const auto [cached, is_new] = critical_values_.try_emplace({level, df.value_or(0)});
    if (is_new) cached->second = make_signed_distribution(df).compute_critical_value((100 - level) / 200.0);
    const std::string suffix = fmt::format("{}% limit ({})", level, df ? "t" : "normal");
    values.push_back({"lower " + suffix, Quantity::ci_low, estimate - (cached->second * std_error)});
    values.push_back({"upper " + suffix, Quantity::ci_high, estimate + (cached->second * std_error)});
  }
}

std::vector<DerivedValue> ValueDeriver::derive_values(const ComputedTable& table,
                                                      std::span<const Quantity> quantities, std::size_t row) {
  std::vector<DerivedValue> values;
  const auto find_value = [&](Quantity quantity) {
    return find_row_value(table.rows[row], quantities, quantity);
  };
  const auto estimate = find_value(Quantity::estimate);
  const auto std_error = find_value(Quantity::std_error);
  const auto t = find_value(Quantity::t);
  const auto row_df = find_value(Quantity::df);
  const auto df = validate_df(row_df ? row_df : find_statistic(table, "df_residual"));
  if (df && !row_df) values.push_back({"df", Quantity::df, *df});
  if (estimate && std_error && *std_error > 0 && std::isfinite(*estimate / *std_error)) {
    const double ratio = *estimate / *std_error;
    if (!t) values.push_back({"t", Quantity::t, ratio});
    if (!find_value(Quantity::p)) {
      const auto compute_p = [&](std::optional<double> p_df) {
        return 2 * make_signed_distribution(p_df).compute_upper_tail(std::abs(ratio));
      };
      if (df) values.push_back({"p (t)", Quantity::p, compute_p(df)});
      values.push_back({"p (normal)", Quantity::p, compute_p(std::nullopt)});
    }
    if (df) add_intervals(*estimate, *std_error, df, values);
    add_intervals(*estimate, *std_error, std::nullopt, values);
  }
  const auto term_sd = find_value(Quantity::term_sd);
  if (is_standardization_mentioned_ && estimate && term_sd) {
    const auto add_scaled = [&](const std::string& name, double factor) {
      values.push_back({name + " estimate", Quantity::standardized_estimate, *estimate * factor});
      if (std_error) values.push_back({name + " standard error", Quantity::unknown, *std_error * factor});
    };
    add_scaled("per-SD", *term_sd);
    if (const auto outcome_sd = find_statistic(table, "outcome_sd"))
      add_scaled("standardized", *term_sd / *outcome_sd);
  }
  if (table.kind == ComputedKind::test) {
    add_anova_values(table, quantities, row, values);
    if (t && df && !find_value(Quantity::d)) add_cohens_d(table, *t, *df, values);
  }
  std::erase_if(values, [](const DerivedValue& derived) { return !std::isfinite(derived.value); });
  return values;
}

std::optional<double> find_statistic(const ComputedTable& table, const std::string& name) {
  if (!table.model || !table.model->statistics) return std::nullopt;
  const auto found = table.model->statistics->find(name);
  if (found == table.model->statistics->end()) return std::nullopt;
  const std::optional<double>& value = found->second;
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::vector<DerivedValue> derive_overall_test(const ComputedTable& table) {
  const auto f = find_statistic(table, "f");
  const auto df = validate_df(find_statistic(table, "f_df"));
  const auto df2 = validate_df(find_statistic(table, "f_df2"));
  if (!f || !df || !df2 || *f < 0) return {};
  return {{"F", Quantity::f, *f},
          {"df", Quantity::df, *df},
          {"df2", Quantity::df2, *df2},
          {"p", Quantity::p, stats::Distribution{Family::f, *df2, *df}.compute_upper_tail(*f)}};
}

bool mentions_standardization(std::string_view text) {
  static const auto pattern = Regex::compile_jit(
      R"((?i)(?<!un)standardi[sz]ed|\bstd\.? (?:beta|coef)|(?:per|one|1)[- ](?:SD|standard deviation)|z-score|β|\bbeta\b)");
  return pattern.search(text).has_value();
}

}  // namespace referee::audit::alignment
