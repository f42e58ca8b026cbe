#include "paper/extraction/table_checks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/regex/regex.hpp"
#include "paper/checks/consistency.hpp"
#include "paper/checks/expected_p.hpp"
#include "paper/checks/record_check.hpp"
#include "paper/document/number_text.hpp"

namespace referee::paper {
namespace {

constexpr double kDefaultMinDf = 5;
constexpr double kMaxInferredMinDf = 30;
constexpr double kNormalDf = 1e9;
constexpr std::size_t kMinFragmentCount = 3;

struct CheckTally {
  std::size_t inconsistent_count = 0;
  std::size_t checked_count = 0;
  std::size_t result_count = 0;
  bool has_assumed_bracket = false;
  bool has_star = false;
  bool has_unstarred_flag = false;

  void add_result(const Statistic& result) {
    inconsistent_count += result.consistent == false ? 1 : 0;
    ++result_count;
    has_star = has_star || !result.stars.value_or("").empty();
    has_unstarred_flag = has_unstarred_flag ||
                         (result.consistent == false && result.stars == "" && !result.p && !result.ci_low);
    checked_count += result.consistent ? 1 : 0;
    has_assumed_bracket = has_assumed_bracket ||
                          (result.table && result.table->bracket && !result.table->is_bracket_field_stated);
  }
  // The threshold is lower if the meaning of the brackets was assumed.
  [[nodiscard]] bool is_systematic() const {
    // A column without any star may contain means, to which the legend does not apply.
    if (!has_star && has_unstarred_flag && 2 * inconsistent_count > checked_count) return true;
    return inconsistent_count >= (has_assumed_bracket ? 2UZ : 3UZ) &&
           inconsistent_count * (has_assumed_bracket ? 3 : 2) > checked_count;
  }
};

// Returns the members of the results of each kind whose last digit is padding. Numbers that are rounded to
// three significant digits are often padded with a zero for alignment.
std::vector<std::string*> find_padded_numbers(std::span<TableResult> results) {
  static const auto long_number = Regex::compile_jit(R"([1-9](?:\.?\d){3}\d*$)");
  std::vector<std::string*> padded_numbers;
  for (const auto member : {&Statistic::estimate, &Statistic::std_error, &Statistic::statistic}) {
    std::map<Statistic::Test, std::vector<std::string*>> long_numbers;
    for (TableResult& result : results) {
      if (auto& text = result.statistic.*member;
          text && text->contains('.') && !text->contains('e') && long_number.match(*text))
        long_numbers[result.statistic.test].push_back(&*text);
    }
    for (const auto& [test, texts] : long_numbers) {
      if (texts.size() > 1 &&
          std::ranges::all_of(texts, [](const std::string* text) { return text->ends_with('0'); }))
        padded_numbers.insert(padded_numbers.end(), texts.begin(), texts.end());
    }
  }
  return padded_numbers;
}

// Returns whether `result` is flagged, although its p-value is within one unit of its last digit of the
// expected range.
bool is_p_nearly_consistent(const Statistic& result) {
  if (result.consistent != false || !result.p || result.p_relation != "=" || !result.p_min || !result.p_max)
    return false;
  const ClosedInterval printed = get_rounding_interval(*result.p);
  const double half_unit = (printed.high - printed.low) / 2;
  return ClosedInterval{printed.low - half_unit, printed.high + half_unit}.intersects(
      {*result.p_min, *result.p_max});
}

bool is_p_capped(const Statistic& result) {
  const double p = parse_normalized_number(result.p.value_or("0"));
  return p >= 0.99 && p < 1 && result.p_min > p;
}

// Returns whether the row of `result` has an F or a chi-square that is not the square of its estimate over
// its standard error.
bool has_separate_test(const TableResult& result) {
  if (result.wald_statistic == nullptr || result.statistic.statistic) return false;
  const auto ratio = compute_ratio_range(result.statistic);
  if (!ratio || result.wald_statistic->defect) return ratio.has_value();
  const ClosedInterval square = get_rounding_interval(result.wald_statistic->value).to_absolute();
  return !ratio->intersects({std::sqrt(square.low), std::sqrt(square.high)});
}

// Checks `result` without its p-value and stars.
void check_without_significance(Statistic& result, const CheckContext& context) {
  auto p = std::exchange(result.p, std::nullopt);
  auto p_relation = std::exchange(result.p_relation, std::nullopt);
  auto stars = std::exchange(result.stars, std::nullopt);
  check_consistency(result, context);
  result.p = std::move(p);
  result.p_relation = std::move(p_relation);
  result.stars = std::move(stars);
  result.p_min = result.p_max = std::nullopt;
  record_unchecked_numbers(
      result,
      "the significance, since the row's test statistic does not follow from the estimate and its error");
}

// Returns whether the p-value of `result` is determined by a printed t and its printed degrees of freedom.
bool is_complete_t_test(const Statistic& result) {
  return (result.test == Statistic::Test::t || result.test == Statistic::Test::coefficient) &&
         result.statistic && result.df && result.p && result.p_min && result.table && !result.table->bracket;
}

// Returns whether the complete t tests in `results` have wrong p-values that neither a multiplicity
// adjustment nor one-sided testing explains in full.
bool has_unexplained_p_values(std::span<const TableResult> results) {
  constexpr double kMaxComparisonCount = 100;
  constexpr double kMaxPFloor = 0.01;  // resampling gives no p below the reciprocal of its sample count
  bool fits_adjustment = true;
  bool fits_one_sided = true;
  for (const TableResult& table_result : results) {
    const Statistic& result = table_result.statistic;
    if (result.consistent != false || !is_complete_t_test(result)) continue;
    const ClosedInterval printed =
        get_rounding_interval(result.p.value_or("0"), result.p_relation.value_or("="));
    const ClosedInterval p{result.p_min.value_or(0), result.p_max.value_or(1)};
    if (printed.intersects(p)) continue;
    fits_adjustment =
        fits_adjustment && printed.intersects({p.low, std::max(kMaxComparisonCount * p.high, kMaxPFloor)});
    fits_one_sided = fits_one_sided && (printed.intersects({p.low / 2, p.high / 2}) ||
                                        printed.intersects({1 - (p.high / 2), 1 - (p.low / 2)}));
  }
  return !fits_adjustment && !fits_one_sided;
}

class TableChecker {
 public:
  TableChecker(std::span<const TableResult> results, const TableContext& table, const Caveats& global_caveats)
      : table_(table),
        shared_context_{.local_caveats = Caveats::parse_passage(table.text),
                        .global_caveats = global_caveats,
                        .mentions_other_hypothesis = table.mentions_other_hypothesis} {
    static const auto contrasts = Regex::compile_jit(R"((?i)contrasts?\b|pairwise|post[- ]?hoc|comparisons)");
    static const auto mixed_model = Regex::compile_jit(
        R"((?i)mixed|multi-?level|hierarchical linear|random (?:effect|intercept)|satterthwaite|kenward)");
    is_mixed_model_ = static_cast<bool>(mixed_model.match(table.text));
    std::size_t p_count = 0;
    for (const TableResult& result : results) {
      if (result.statistic.estimate) ++term_counts_[get_model_key(result.statistic)];
      p_count += result.statistic.p ? 1 : 0;
    }
    if (contrasts.match(table.text)) shared_context_.comparison_count = std::max(p_count, 1UZ);
  }

  void check_result(TableResult& result) {
    Statistic& statistic = result.statistic;
    if (!statistic.table) return;
    CheckContext context = shared_context_;
    context.min_df = estimate_min_df(result);
    if (const auto& null_value = table_.notes.starred_null_value)
      context.starred_null_value = null_value->value_or(statistic.test == Statistic::Test::ratio ? 1 : 0);
    // Missing values may make the n of one mean smaller than that of its column.
    const bool is_mean_with_n = statistic.test == Statistic::Test::mean && result.has_row_n;
    const std::string passage = is_mean_with_n ? statistic.table->row + ". " + table_.text : "";
    context.passage = statistic.test == Statistic::Test::mean ? passage : table_.text;
    // For the same reason, the table's N shows only that a correlation has too many stars, and not too few.
    const bool is_n_upper_bound =
        statistic.is_hypothesis_test() && statistic.n && !statistic.df && !result.has_row_n;
    auto& legend = statistic.table->legend;
    if (is_n_upper_bound)
      std::erase_if(legend, [&](const auto& entry) { return entry.first != statistic.stars; });
    if (has_separate_test(result)) {
      check_without_significance(statistic, context);
    } else {
      check_consistency(statistic, context);
    }
    if (is_n_upper_bound) legend = table_.notes.legend;
    if (const auto allowance =
            statistic.consistent == false ? find_allowance(result, context) : std::nullopt) {
      statistic.consistent = statistic.changes_significance = std::nullopt;
      statistic.explanation = *allowance;
    }
  }

 private:
  static std::pair<std::size_t, std::size_t> get_model_key(const Statistic& result) {
    return result.table ? std::pair(result.table->block, result.table->column) : std::pair(0UZ, 0UZ);
  }

  // Returns why `result` may be correct although it is inconsistent, or `nullopt`.
  [[nodiscard]] std::optional<std::string> find_allowance(const TableResult& result,
                                                          const CheckContext& context) const {
    const Statistic& statistic = result.statistic;
    if (table_.fragment_count >= kMinFragmentCount)
      return "Several cells of the table are fragments, so its columns may have been read wrongly.";
    if (is_p_capped(statistic)) return "Tables often print a p that rounds to 1 as .99 or .999.";
    if (result.has_error_row_df && is_p_nearly_consistent(statistic))
      return "The p differs by less than its last digit, and the table does not say which error term it "
             "uses.";
    if (!statistic.table || !statistic.table->bracket) return std::nullopt;
    if (statistic.table->bracket_field == "interval" && !table_.mentions_interval && !statistic.stars)
      return "The table does not say that the brackets contain a confidence interval.";
    if (!statistic.std_error || !statistic.p || result.column->find_companion(Quantity::p) != nullptr)
      return std::nullopt;
    Statistic without_p = statistic;
    without_p.p = without_p.p_relation = std::nullopt;
    without_p.consistent.reset();
    check_consistency(without_p, context);
    if (without_p.consistent == false) return std::nullopt;
    return "A p that is printed in one cell with a standard error often comes from another test.";
  }

  // Returns a lower bound for the degrees of freedom of a t statistic that is printed without them.
  double estimate_min_df(const TableResult& result) {
    const Statistic& statistic = result.statistic;
    if (result.column != nullptr && result.column->find_companion(Quantity::z) != nullptr) return kNormalDf;
    if (table_.notes.is_clustered) return 1;
    const double observation_count = statistic.n ? parse_normalized_number(*statistic.n) : 0;
    if (observation_count <= 0) return kDefaultMinDf;
    // Unreported fixed effects may use up to half of the observations' degrees of freedom.
    return std::min((observation_count / 2) - static_cast<double>(term_counts_[get_model_key(statistic)]),
                    is_mixed_model_ ? kDefaultMinDf : kMaxInferredMinDf);
  }

  const TableContext& table_;
  CheckContext shared_context_;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> term_counts_;  // by block and column
  bool is_mixed_model_ = false;
};

CheckTally tally_coefficients(std::span<const TableResult> results) {
  CheckTally tally;
  for (const TableResult& result : results) {
    if (result.statistic.test == Statistic::Test::coefficient) tally.add_result(result.statistic);
  }
  return tally;
}

}  // namespace

void check_table_results(std::span<TableResult> results, const TableContext& context,
                         const Caveats& global_caveats) {
  TableChecker checker(results, context, global_caveats);
  const std::vector<std::string*> padded_numbers = find_padded_numbers(results);
  for (std::string* text : padded_numbers) text->pop_back();
  for (TableResult& result : results) checker.check_result(result);
  for (std::string* text : padded_numbers) text->push_back('0');
}

bool is_bracket_assumption_refuted(std::span<const TableResult> results) {
  const CheckTally tally = tally_coefficients(results);
  return tally.has_assumed_bracket && tally.is_systematic();
}

bool is_mostly_consistent(std::span<const TableResult> results) {
  const CheckTally tally = tally_coefficients(results);
  return 8 * tally.inconsistent_count < tally.result_count;
}

void withdraw_systematic_flags(std::span<TableResult> results) {
  std::map<Statistic::Test, CheckTally> test_tallies;
  std::map<const ResultColumn*, CheckTally> column_tallies;
  for (const TableResult& result : results) {
    test_tallies[result.statistic.test].add_result(result.statistic);
    column_tallies[result.column].add_result(result.statistic);
  }
  const bool retains_t_tests = has_unexplained_p_values(results);
  for (TableResult& table_result : results) {
    Statistic& result = table_result.statistic;
    if (retains_t_tests && is_complete_t_test(result)) continue;
    if (!test_tallies[result.test].is_systematic() && !column_tallies[table_result.column].is_systematic())
      continue;
    if (result.consistent == false)
      result.explanation =
          "So many of the table's cells disagree that it probably follows another convention.";
    result.consistent = result.changes_significance = std::nullopt;
  }
}

}  // namespace referee::paper
