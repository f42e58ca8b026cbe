// The kinds of covariance estimator, and their small-sample corrections. Below, n is the number of rows, k
// the rank of the model, and G a number of clusters.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

namespace referee::stats {

struct ClassicalCovariance {
  bool divides_by_n = false;  // an estimated dispersion otherwise divides by n - k
};

// Heteroskedasticity-consistent.
struct HcCovariance {
  enum class Type : std::uint8_t { hc0, hc1, hc2, hc3, hc4 };

  Type type = Type::hc1;
  bool corrects_for_rank = true;  // HC1 scales by n / (n - k), and otherwise by n / (n - 1)
};

// By the frame's one or two cluster dimensions. Each is scaled by G / (G - 1).
struct ClusterCovariance {
  bool corrects_for_rank = true;       // also scale by (n - 1) / (n - k)
  bool uses_min_cluster_count = true;  // G is the smaller dimension's, and otherwise each dimension's own
  bool counts_nested_effects = false;  // k includes the fixed effects that are nested in the clusters
};

// Newey and West's, with Bartlett weights. The frame's rows must be consecutive periods, in order.
struct HacCovariance {
  std::size_t max_lag = 0;
  bool corrects_for_rank = true;  // scale by n / (n - k)

  [[nodiscard]] double get_lag_weight(std::size_t lag) const {
    return 1 - (static_cast<double>(lag) / static_cast<double>(max_lag + 1));
  }
};

using CovarianceSpec = std::variant<ClassicalCovariance, HcCovariance, ClusterCovariance, HacCovariance>;

// Returns hc0, which adjusts no row, if `spec` is not an HcCovariance.
inline HcCovariance::Type get_hc_type(const CovarianceSpec& spec) {
  const auto* hc = std::get_if<HcCovariance>(&spec);
  return hc != nullptr ? hc->type : HcCovariance::Type::hc0;
}

constexpr bool uses_leverage(HcCovariance::Type type) { return type >= HcCovariance::Type::hc2; }
inline bool uses_leverage(const CovarianceSpec& spec) { return uses_leverage(get_hc_type(spec)); }

// A row whose leverage is within this of 1 is fitted exactly, and its residual carries no information.
inline constexpr double kUnitLeverageTolerance = 1e-10;

// By how much the counts of a sample decrease. A negative value is an increase.
struct CountReduction {
  double rows = 0;
  double clusters = 0;
  double rank = 0;
};

struct SampleCounts {
  [[nodiscard]] double get_residual_df() const { return rows - rank; }
  // Returns G - 1 for clusters, with the smallest G, and otherwise n - k.
  [[nodiscard]] double get_test_df(const CovarianceSpec& spec) const;
  // Returns the factor on each part of the meat: one, or for two cluster dimensions three, of which the last
  // is negative and for their intersection. A classical covariance's multiplies the residual sum of squares.
  [[nodiscard]] std::vector<double> compute_corrections(const CovarianceSpec& spec,
                                                        CountReduction reduction = {}) const;
  // Returns the factor on the squared score of a row with that leverage.
  [[nodiscard]] double compute_hc_inflation(HcCovariance::Type type, double leverage) const;

  double rows = 0;
  double rank = 0;
  // These two are set only for a ClusterCovariance.
  double nested_rank = 0;        // of the fixed effects that are nested in the clusters
  std::vector<double> clusters;  // for each dimension, and then for the intersection of two
};

}  // namespace referee::stats
