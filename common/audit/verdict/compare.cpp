#include "audit/verdict/compare.hpp"

#include <cmath>

namespace referee::audit {
namespace {

std::string format_recomputed(const paper::ReportedValue& reported, double value) {
  if (reported.field == paper::Field::stars)
    return value == 0 ? "none" : std::string(static_cast<std::size_t>(value), '*');
  return paper::is_count(reported.field) && value == std::trunc(value)
             ? fmt::format("{:.0f}", value)
             : paper::format_with_extra_digits(value, reported.printed);
}

bool matches_all(const StatisticValues& statistics, std::span<const paper::ReportedValue> reported,
                 paper::Rounding rounding) {
  return statistics.count_agreement(paper::Agreement::match, reported, rounding) == reported.size();
}

// Returns the single declarations under which every printed number matches, or if there is none, those that
// also need the other rounding mode.
std::vector<std::string> list_matching_conventions(const Claim& claim, const Recomputation& recomputed,
                                                   std::span<const paper::ReportedValue> reported) {
  if (recomputed.problem || matches_all(recomputed, reported, claim.rounding)) return {};
  const paper::Rounding other_rounding =
      claim.rounding == paper::Rounding::nearest ? paper::Rounding::truncate : paper::Rounding::nearest;
  const std::string rounding_declaration = fmt::format("`rounding: {}`", get_enum_name(other_rounding));
  std::vector<std::string> single;
  std::vector<std::string> with_rounding;
  if (matches_all(recomputed, reported, other_rounding)) single.push_back(rounding_declaration);
  for (const auto& [declaration, statistics] : recomputed.alternatives) {
    if (matches_all(statistics, reported, claim.rounding)) {
      single.push_back(declaration);
    } else if (matches_all(statistics, reported, other_rounding)) {
      with_rounding.push_back(fmt::format("{} and {}", declaration, rounding_declaration));
    }
  }
  return single.empty() ? with_rounding : single;
}

StatisticValues negate_test_statistic(StatisticValues statistics) {
  statistics.residue = {};
  if (auto& statistic = statistics.values[paper::Field::statistic]) statistic = -*statistic;
  return statistics;
}

// Returns the statistics of the negated coefficient. For a ratio, that is the reciprocal.
StatisticValues negate_coefficient(StatisticValues statistics, bool is_ratio) {
  FieldValues& values = statistics.values;
  statistics.residue = {};
  std::swap(values[paper::Field::ci_low], values[paper::Field::ci_high]);
  if (auto& error = values[paper::Field::std_error]; error && is_ratio)
    *error /= std::pow(values[paper::Field::estimate].value_or(1), 2);
  for (const paper::Field field :
       {paper::Field::estimate, paper::Field::statistic, paper::Field::ci_low, paper::Field::ci_high}) {
    if (auto& value = values[field])
      value = is_ratio && field != paper::Field::statistic ? 1 / *value : -*value;
  }
  return statistics;
}

}  // namespace

ComparisonEvidence compare_printed_numbers(const Claim& claim, const Recomputation& recomputed) {
  const auto reported = paper::parse_reported_values(claim.reported);
  ComparisonEvidence evidence{.matching_conventions = list_matching_conventions(claim, recomputed, reported)};
  for (const auto& number : reported) {
    paper::Agreement agreement = recomputed.compare(number, claim.rounding);
    // Legends vary, so stars are a mismatch only if the legend is declared.
    if (number.field == paper::Field::stars && agreement == paper::Agreement::mismatch &&
        claim.conventions.legend.empty())
      agreement = paper::Agreement::unresolved;
    const auto format_value = [&](double value) { return format_recomputed(number, value); };
    evidence.fields.push_back({.field = number.field,
                               .printed = number.text,
                               .recomputed = recomputed.values[number.field].transform(format_value),
                               .agreement = agreement});
    if (agreement == paper::Agreement::mismatch) evidence.mismatched.push_back(number.field);
  }
  const bool is_ratio = claim.conventions.transform == Conventions::Transform::exp;
  evidence.differs_only_in_sign =
      !evidence.mismatched.empty() &&
      (matches_all(negate_test_statistic(recomputed), reported, claim.rounding) ||
       matches_all(negate_coefficient(recomputed, is_ratio), reported, claim.rounding));
  return evidence;
}

}  // namespace referee::audit
