// The values that follow from a model's or a test's own: statistics, p-values, intervals and effect sizes.
#pragma once

#include "audit/alignment/label.hpp"
#include "audit/schema/computed_table.hpp"

namespace referee::audit::alignment {

struct DerivedValue {
  std::string name;
  Quantity quantity = Quantity::unknown;
  double value = 0;
};

class ValueDeriver {
 public:
  // Intervals at 90% or 99%, and standardized coefficients, are derived only if `paper_text` mentions them,
  // since each candidate value makes a chance agreement more probable.
  explicit ValueDeriver(std::string_view paper_text);

  // Returns the finite values that follow from `table.rows[row]`. `quantities` is by column.
  std::vector<DerivedValue> derive_values(const ComputedTable& table, std::span<const Quantity> quantities,
                                          std::size_t row);

 private:
  void add_intervals(double estimate, double std_error, std::optional<double> df,
                     std::vector<DerivedValue>& values);

  std::vector<int> levels_;  // in percent
  bool is_standardization_mentioned_;
  std::map<std::pair<int, double>, double> critical_values_;  // by level and degrees of freedom
};

// Returns the scalar `name` of the table's model, if it is finite.
std::optional<double> find_statistic(const ComputedTable& table, const std::string& name);

// Returns the degrees of freedom and the p-value of a model's overall F test.
std::vector<DerivedValue> derive_overall_test(const ComputedTable& table);

// Returns whether `text` says that coefficients are standardized or per standard deviation.
bool mentions_standardization(std::string_view text);

}  // namespace referee::audit::alignment
