// A model's design matrix, with R's column names and R's contrasts. It describes each column and stores none.
#pragma once

#include "stats/design/model_frame.hpp"
#include "stats/design/model_spec.hpp"
#include "stats/numeric/columns.hpp"

namespace referee::stats {

inline constexpr std::string_view kIntercept = "(Intercept)";

// A product of numeric variables and indicators. With no component it is the constant 1.
struct DesignColumn {
  struct Component {
    const data::Numbers* values = nullptr;      // by table row
    std::optional<std::size_t> variable_index;  // set if `values` are exactly that variable of the model
    std::optional<double> level;                // set for the indicator of `values == level`
    std::optional<double> negative_level;       // the level that counts as -1

    [[nodiscard]] double get_value(std::size_t table_row) const {
      const double value = (*values)[table_row];
      return level ? static_cast<double>(value == *level) - static_cast<double>(value == negative_level)
                   : value;
    }
  };

  std::string name;  // empty for the dummy of an expanded fixed effect
  std::vector<Component> components;
  std::optional<std::size_t> term_index;
};

struct Coding {
  bool sums_to_zero = false;           // else the first level is the baseline
  bool expands_fixed_effects = false;  // the absorbed effects get dummy columns, before all others
};

class Design {
 public:
  // `frame` must outlive the design, and every BlockedColumns that it makes.
  Design(const ModelFrame& frame, const ModelSpec& spec, std::span<const Term> terms, Coding coding = {});

  [[nodiscard]] std::vector<std::string> list_names() const;
  // Returns the design's columns followed by `response`, which is in frame order.
  [[nodiscard]] BlockedColumns make_columns(data::SharedNumbers response) const;
  [[nodiscard]] data::SharedNumbers compute_column(std::size_t column_index) const;

  std::vector<DesignColumn> columns;

 private:
  void expand_fixed_effects();

  const ModelFrame* frame_;
  std::vector<data::SharedNumbers> effect_codes_;
};

}  // namespace referee::stats
