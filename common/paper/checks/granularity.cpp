#include "paper/checks/granularity.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/regex/regex.hpp"
#include "paper/checks/record_check.hpp"
#include "paper/document/number_text.hpp"

namespace referee::paper {
namespace {

// The GRIMMER test: the sum of the squares of `n` integers is an integer with the same parity as their `sum`.
// The variance may have either n - 1 or n as its denominator.
bool is_sd_possible(ClosedInterval sd, double sum, double n) {
  constexpr double kTolerance = 1e-6;
  constexpr double kMaxExactSquares = 1e9;
  return std::ranges::any_of(std::array{n - 1, n}, [&](double denominator) {
    const auto compute_squares = [&](double value) {
      return (denominator * value * value) + (sum * sum / n);
    };
    const double max_squares = compute_squares(sd.high) + kTolerance;
    const double min_squares = std::ceil(compute_squares(std::max(sd.low, 0.0)) - kTolerance);
    return max_squares > kMaxExactSquares ||
           min_squares + std::abs(std::fmod(min_squares - sum, 2)) <= max_squares;
  });
}

}  // namespace

void check_mean_granularity(Statistic& result, std::string_view passage) {
  static const auto integer_scale = Regex::compile_jit(
      R"((?i)whole[-\s]?numbers?|\bintegers?\b|\b(?:single|one)[-\s](?:\d+-point\s|likert\s){0,2}(?:item|question)\b)");
  static const auto multi_item_scale = Regex::compile_jit(
      R"((?i)\b(?:(\d{1,3})|(two|three|four|five|six|seven|eight|nine|ten|twelve|several|multiple))[-\s](?:\S+\s){0,2}?(?:items?|questions|ratings|trials)\b(?<!point item)|averag|composite)");
  static const auto other_measure =
      Regex::compile_jit(R"((?i)\bage|years|%|percent|adjusted|marginal|weighted|imputed)");
  if (result.test != Statistic::Test::mean || !result.n || !result.estimate ||
      !integer_scale.match(passage) || other_measure.match(result.location.before + result.location.excerpt))
    return;
  double value_count = parse_normalized_number(*result.n);
  if (const RegexMatch items = multi_item_scale.match(passage)) {
    static const std::vector<std::string> number_words{
        "", "", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "", "twelve"};
    const auto number_word = std::ranges::find(number_words, to_lower(items[2]));
    if (!items.has_group(1) && (!items.has_group(2) || number_word == number_words.end())) return;
    value_count *= items.has_group(1) ? parse_normalized_number(std::string(items[1]))
                                      : static_cast<double>(number_word - number_words.begin());
  }
  const ClosedInterval mean = get_rounding_interval(*result.estimate);
  if (value_count < 1 || value_count * (mean.high - mean.low) >= 1) return;
  const double sum = std::round(parse_normalized_number(*result.estimate) * value_count);
  const bool is_mean_possible = mean.intersects({sum / value_count, sum / value_count});
  record_check(result, is_mean_possible,
               fmt::format("No {} whole numbers have this mean; the nearest is {:.4f}.", value_count,
                           sum / value_count));
  // The variance of a mean of several items is not that of the items, and the number after ± may be an error.
  static const auto sd_name = Regex::compile_jit(R"(\bSDs?\b|(?i:\bs\.?d\b|standard\sdeviation))");
  if (is_mean_possible && result.sd && value_count > 1 && value_count == parse_normalized_number(*result.n) &&
      (result.table || sd_name.match(passage)))
    record_check(
        result, is_sd_possible(get_rounding_interval(*result.sd), sum, value_count),
        fmt::format("No {} whole numbers with this mean have this standard deviation.", value_count));
}

void check_percentage(Statistic& result, std::string_view passage) {
  static const auto other_estimator = Regex::compile_jit(
      R"((?i)weight(?:ed|ing|s)|adjusted|standardi[sz]ed|imput|kaplan|cumulative|actuarial|row\s(?:%|percent))");
  if (!result.count || !result.percent || !result.n) return;
  const double count = parse_normalized_number(*result.count);
  const double n = parse_normalized_number(*result.n);
  if (n <= 0) return;
  // Percentages are often truncated, rounded twice, or adjusted so that they add up to 100.
  const ClosedInterval rounded = get_rounding_interval(*result.percent);
  const double half_unit = (rounded.high - rounded.low) / 2;
  const ClosedInterval printed{rounded.low - half_unit, rounded.high + half_unit};
  const double expected = 100 * count / n;
  if (printed.intersects({expected, expected})) return record_check(result, true, "");
  const std::string message = fmt::format("{} of {} is {:.2f}%.", *result.count, *result.n, expected);
  // A table's N includes the observations for which this variable is missing.
  const double max_denominator = std::min(std::floor(100 * count / std::max(printed.low, 1e-9)), n);
  const bool fits_smaller_denominator =
      max_denominator >= std::max(count, 1.0) && 100 * count / max_denominator <= printed.high;
  if (printed.intersects({100 - expected, 100 - expected}) && !result.table) {
    append_explanation(result, message + " The printed percentage fits the remainder.");
  } else if (fits_smaller_denominator && (result.table || passage.contains("missing"))) {
    append_explanation(result, message + " The printed percentage fits a smaller denominator.");
  } else if (other_estimator.match(passage)) {
    append_explanation(result, message + " The printed percentage may be weighted or estimated.");
  } else {
    record_check(result, false, message);
  }
}

}  // namespace referee::paper
