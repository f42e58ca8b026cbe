// Intermediate results that are specific to a kind of fit, for diagnostics. An estimator need not supply any.
// All values are in frame order.
#pragma once

#include <array>
#include <variant>

#include "stats/design/model_frame.hpp"
#include "stats/design/moments.hpp"
#include "stats/numeric/lazy.hpp"

namespace referee::stats {

struct NamedValues {
  std::string name;
  data::SharedNumbers values;
};

struct OneSampleDetails {
  NamedValues variable;
  std::optional<double> quantile_probability;  // set if the estimate is that quantile
};

// The estimate is the mean of group 0 minus that of group 1.
struct TwoGroupDetails {
  NamedValues outcome;
  std::string group_variable;
  SharedGroups groups;
  std::array<std::string, 2> group_names;
};

struct PairedColumnsDetails {
  NamedValues first;
  NamedValues second;
};

struct CorrelationDetails {
  NamedValues x;
  NamedValues y;
  bool is_ranked = false;  // the values are ranks
  Moments x_moments;
  Moments y_moments;
  double cross_products = 0;  // about the means
  double correlation = 0;
};

// Upper bounds that apply to an F test under any coding of the factors.
struct FTestBounds {
  double max_statistic = 0;
  double max_df = 0;
};

struct AnovaDetails {
  bool adjusts_for_all_terms = false;  // type III
  std::function<const data::Numbers&()> get_weighted_residuals;
  // Returns nullopt unless the term shares a variable with an interaction that has an empty cell.
  std::function<std::optional<FTestBounds>(std::size_t term_index)> find_empty_cell_bounds;
};

struct GlmDetails {
  std::optional<std::string> event_level;  // of a response that is a factor
  Lazy<double> pseudo_r_squared_without_offset;
};

struct InstrumentDetails {
  // The diagonal of X (F'F)^-1 F', where X has the regressors and F their first-stage fitted values.
  Lazy<data::Numbers> regressor_leverage;
};

using FitDetails = std::variant<std::monostate, OneSampleDetails, TwoGroupDetails, PairedColumnsDetails,
                                CorrelationDetails, AnovaDetails, GlmDetails, InstrumentDetails>;

}  // namespace referee::stats
