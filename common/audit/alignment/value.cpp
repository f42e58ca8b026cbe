#include "audit/alignment/value.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/document/number_text.hpp"

namespace referee::audit::alignment {
namespace {

constexpr double kMaxNumberDigits = 4.5;
// Rounding to one more digit first moves a value by up to a tenth of the radius.
constexpr double kDoubleRoundingFactor = 1.1;

double get_scale_factor(Transformation transformation) {
  switch (transformation) {
    case Transformation::times_100: return 100;
    case Transformation::times_1000: return 1000;
    case Transformation::per_100: return 1e-2;
    case Transformation::per_1000: return 1e-3;
    case Transformation::per_million: return 1e-6;
    default: return 1;
  }
}

ValueComparison compare_with_bound(const Value& printed, const Value& computed, double epsilon) {
  const bool is_printed_bound = printed.bound != Value::Bound::none;
  const Value& bound = is_printed_bound ? printed : computed;
  const Value& other = is_printed_bound ? computed : printed;
  const double excess = (other.center - bound.center) * (bound.bound == Value::Bound::upper ? 1 : -1);
  if (other.bound == bound.bound)
    return excess <= epsilon ? ValueComparison::agrees : ValueComparison::compatible;
  if (is_printed_bound && other.bound == Value::Bound::none && excess < -epsilon)
    return ValueComparison::agrees;
  return excess <= other.radius + epsilon ? ValueComparison::compatible : ValueComparison::differs;
}

}  // namespace

std::optional<Value> parse_value(const std::string& digits, std::string_view relation) {
  if (std::ranges::none_of(digits, is_digit) ||
      digits.find_first_not_of("-+.e0123456789") != std::string::npos)
    return std::nullopt;
  const paper::ClosedInterval interval = paper::get_rounding_interval(digits);
  Value value{.center = paper::parse_normalized_number(digits), .radius = (interval.high - interval.low) / 2};
  if (std::abs(value.center) >= 1e299 || !std::isfinite(value.radius)) return std::nullopt;
  if (value.radius > 0) value.radius = std::pow(10, std::round(std::log10(2 * value.radius))) / 2;
  if (relation.starts_with('<')) value.bound = Value::Bound::upper;
  if (relation.starts_with('>')) value.bound = Value::Bound::lower;
  return value;
}

double count_digits(const Value& printed) {
  const double magnitude = std::abs(printed.center);
  if (magnitude == 0) return 0.1;
  if (printed.bound != Value::Bound::none || magnitude == 1 || magnitude == 100) return 0.3;
  if (printed.radius == 0) return kMaxNumberDigits;
  return std::clamp(std::log10(magnitude / (2 * printed.radius)) + 0.5, 0.3, kMaxNumberDigits);
}

void TransformationSet::add_stated(std::string_view text) {
  using enum Transformation;
  static const std::array<std::pair<Transformation, Regex>, 7> patterns = {{
      {times_100,
       Regex::compile_jit(
           R"((?i)(?<!9[059]|9[059] )%|per ?cent|\bpp\b|(?:by|times|per|[x×*]) ?100\b(?!,)|\b100 ?[x×*])")},
      {exp,
       Regex::compile_jit(
           R"((?i:\bratios?\b|\bodds\b|\bexp\b|exponentiat|relative risk)|\b(?:a?(?:OR|HR|RR|PR)|AOR|IRR|RRR)s?\b)")},
      {exp_percent, Regex::compile_jit(R"((?i)(?<!9[059]|9[059] )%|per ?cent)")},
      {times_1000, Regex::compile_jit(R"((?i)(?:by|times|per|[x×*]) ?1,?000\b(?!,)|per thousand)")},
      {per_100, Regex::compile_jit(R"((?i)(?:divided by|/) ?100\b(?!,)|hundreds)")},
      {per_1000, Regex::compile_jit(R"((?i)(?:divided by|/) ?1,?000\b|thousands|000s)")},
      {per_million, Regex::compile_jit(R"((?i:million)|\(M\))")},
  }};
  for (const auto& [transformation, pattern] : patterns) {
    if (pattern.search(text)) add(transformation);
  }
}

std::string_view get_transformation_name(Transformation transformation) {
  static constexpr std::array<std::string_view, kTransformations.size()> kNames = {"",
                                                                                   "times 100",
                                                                                   "exp",
                                                                                   "100 * (exp - 1)",
                                                                                   "times 1000",
                                                                                   "divided by 100",
                                                                                   "divided by 1000",
                                                                                   "divided by 1e6"};
  return kNames.at(static_cast<std::size_t>(transformation));
}

Value apply_transformation(Transformation transformation, Value computed) {
  if (transformation == Transformation::exp || transformation == Transformation::exp_percent) {
    const double power = std::exp(std::min(computed.center, 600.0));
    const double factor = transformation == Transformation::exp ? 1 : 100;
    computed.radius *= factor * power;
    computed.center = transformation == Transformation::exp ? power : 100 * (power - 1);
    return computed;
  }
  computed.center *= get_scale_factor(transformation);
  computed.radius *= get_scale_factor(transformation);
  return computed;
}

double invert_transformation(Transformation transformation, double printed) {
  if (transformation != Transformation::exp && transformation != Transformation::exp_percent)
    return printed / get_scale_factor(transformation);
  const double power = transformation == Transformation::exp ? printed : 1 + (printed / 100);
  return power > 0 ? std::log(power) : -std::numeric_limits<double>::infinity();
}

ValueComparison compare_values(const Value& printed, const Value& computed) {
  const double epsilon = (1e-6 * printed.radius) + (1e-14 * std::abs(printed.center));
  if (printed.bound != Value::Bound::none || computed.bound != Value::Bound::none)
    return compare_with_bound(printed, computed, epsilon);
  const double distance = std::abs(printed.center - computed.center);
  if (distance <= epsilon) return ValueComparison::agrees;
  const bool is_overlapping = distance < printed.radius + computed.radius - epsilon;
  if (computed.radius > printed.radius / 2)
    return is_overlapping ? ValueComparison::compatible : ValueComparison::differs;
  const double factor = std::abs(printed.center) > std::abs(computed.center) ? kDoubleRoundingFactor : 1;
  return is_overlapping || distance <= (factor * printed.radius) + epsilon ? ValueComparison::agrees
                                                                           : ValueComparison::differs;
}

ValueMatch match_values(const Value& printed, const Value& computed, TransformationSet allowed) {
  ValueMatch best;
  for (const Transformation transformation : kTransformations) {
    if (!allowed.contains(transformation)) continue;
    // Scaling down satisfies any upper bound and gives any zero.
    if (transformation != Transformation::none && printed.bound != Value::Bound::none) break;
    ValueComparison comparison = compare_values(printed, apply_transformation(transformation, computed));
    if (comparison == ValueComparison::agrees) return {comparison, transformation};
    if (comparison == ValueComparison::compatible && transformation != Transformation::none) continue;
    const Value negated{-computed.center, computed.radius, computed.bound};
    if (printed.bound == Value::Bound::none &&
        compare_values(printed, apply_transformation(transformation, negated)) == ValueComparison::agrees)
      comparison = ValueComparison::negated;
    if (comparison < best.comparison) best = {comparison, transformation};
  }
  return best;
}

double count_trailing_digits(const Value& printed, const Value& computed) {
  if (printed.bound != Value::Bound::none || computed.bound != Value::Bound::none || printed.radius == 0 ||
      computed.radius > 1.01 * printed.radius || printed.center * computed.center < 0)
    return 0;
  const double printed_units = std::round(std::abs(printed.center) / (2 * printed.radius));
  const double computed_units = std::round(std::abs(computed.center) / (2 * printed.radius));
  if (std::max(printed_units, computed_units) > 1e15) return 0;
  auto first = static_cast<std::int64_t>(printed_units);
  auto second = static_cast<std::int64_t>(computed_units);
  double count = 0;
  for (; first != second && first % 10 == second % 10; first /= 10, second /= 10)
    count += first % 10 == 0 ? 0.5 : 1;
  return first != second && first / 10 == second / 10 ? count : 0;
}

bool is_truncation(const Value& printed, const Value& computed) {
  const double excess = std::abs(computed.center) - std::abs(printed.center);
  return printed.bound == Value::Bound::none && printed.center * computed.center >= 0 && excess >= 0 &&
         excess < 1.999 * printed.radius;
}

bool is_rescaled(const Value& printed, const Value& computed) {
  if (printed.center * computed.center <= 0 || count_digits(printed) < 1.5) return false;
  const double factor = std::pow(10, std::round(std::log10(printed.center / computed.center)));
  return factor != 1 && compare_values(printed, {computed.center * factor, computed.radius * factor}) ==
                            ValueComparison::agrees;
}

bool is_near(const Value& printed, const Value& computed) {
  return std::abs(printed.center - computed.center) <=
         (0.2 * std::abs(computed.center)) + (4 * printed.radius);
}

}  // namespace referee::audit::alignment
