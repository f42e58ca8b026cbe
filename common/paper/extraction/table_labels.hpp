// The vocabulary of column headings and row labels.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "paper/document/reading.hpp"

namespace referee::paper {

// What a heading, a row label or a note says that a number is.
enum class Quantity : std::uint8_t {
  unknown,
  difference,  // an effect or a contrast, whose scale is not stated
  coefficient,
  standardized_coefficient,
  ratio,
  descriptive,  // a mean, a median or a count, depending on the row
  mean,
  median,
  count,
  percent,
  t,
  z,
  f,
  chi2,
  r,
  rho,
  statistic,  // a test statistic whose distribution is not stated
  std_error,
  sd,
  p,
  adjusted_p,
  interval,
  ci_low,
  ci_high,
  range,
  minimum,
  maximum,
  df,
  df2,
  sum_of_squares,
  mean_square,
  effect_size,
  n,
  r_squared,
  adj_r_squared,
  within_r_squared,
  pseudo_r_squared,
  other  // a known quantity that is part of no result, such as a log likelihood
};

constexpr bool is_descriptive(Quantity quantity) {
  return quantity >= Quantity::descriptive && quantity <= Quantity::percent;
}
constexpr bool is_test_statistic(Quantity quantity) {
  return quantity >= Quantity::t && quantity <= Quantity::rho;
}
// Returns whether a result can be built around `quantity`. Other quantities only accompany a result.
constexpr bool is_primary(Quantity quantity) { return quantity <= Quantity::rho; }
constexpr bool is_fit_statistic(Quantity quantity) {
  return quantity >= Quantity::n && quantity <= Quantity::pseudo_r_squared;
}

// Returns the kind of result whose primary number is `quantity`.
Statistic::Test get_result_test(Quantity quantity);

// The format of the cells that a label applies to. "Mean (SD)" has both quantities, and "F(2, 57)" has `df`.
struct CellFormat {
  Quantity primary = Quantity::unknown;
  Quantity secondary = Quantity::unknown;  // in brackets, or after `±` or `/`
  std::vector<std::string> df;

  [[nodiscard]] bool is_known() const {
    return primary != Quantity::unknown || secondary != Quantity::unknown;
  }
};

// Parses a label that consists of the names of quantities, or that contains a format such as "n (%)".
CellFormat parse_label(std::string_view label);
// Returns each descriptive format in `text`, such as "mean ± SD", "median (IQR)" or "n (%)".
std::vector<CellFormat> find_descriptive_formats(std::string_view text);

struct HeadingFormat {
  CellFormat format;
  std::string qualifier;  // the other levels of the heading, such as "Model 1"
};
// Parses the levels of one column's heading, from top to bottom.
HeadingFormat parse_heading(const std::vector<std::string>& levels);

// Returns whether `label` names the constant term of a model.
bool is_constant_label(std::string_view label);

}  // namespace referee::paper
