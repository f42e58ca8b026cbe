// referee's recomputation of each claim, before any comparison with the paper.
#pragma once

#include "audit/schema/claims.hpp"

namespace referee::audit {

// An optional value for each field.
class FieldValues {
 public:
  std::optional<double>& operator[](paper::Field field) {
    return values_.at(static_cast<std::size_t>(field));
  }
  const std::optional<double>& operator[](paper::Field field) const {
    return values_.at(static_cast<std::size_t>(field));
  }

  [[nodiscard]] Json to_json() const;
  static FieldValues from_json(const Json& json, const JsonPath& path);

 private:
  std::array<std::optional<double>, paper::kFields.size()> values_;
};

// Like FieldValues, but its JSON omits absent values.
struct SparseFieldValues : FieldValues {
  [[nodiscard]] Json to_json() const;  // NOLINT(bugprone-derived-method-shadowing-base-method)
  static SparseFieldValues from_json(const Json& json, const JsonPath& path) {
    return {FieldValues::from_json(json, path)};
  }
};

// The relative change of an estimate at which one row makes it fragile.
inline constexpr double kFragileShift = 0.2;

// A row whose removal changes the conclusion, with the estimate and p-value after its removal.
struct InfluentialObservation {
  enum class Kind : std::uint8_t { inestimable, significance, sign, size };

  Kind kind = Kind::significance;
  std::uint64_t row = 0;   // among the data's rows, from 1
  std::uint64_t line = 0;  // of its file, if that has lines
  std::optional<std::string> label;
  std::optional<double> estimate;
  std::optional<double> p;
  REFEREE_RECORD(JsonField("kind", kind), JsonField("row", row), JsonField("line", line),
                 JsonField("label", label), JsonField("estimate", estimate), JsonField("p", p))
};
REFEREE_ENUM(InfluentialObservation::Kind, "inestimable", "significance", "sign", "size")

// ClusterInfluence and InfluentialSubset are reported, and affect no verdict.
struct ClusterInfluence {
  std::uint64_t count = 0;
  std::optional<double> min;
  std::optional<double> max;
  bool is_exhaustive = false;  // else the range is approximate
  std::optional<InfluentialObservation>
      influential_cluster;                   // its label is the cluster's, and its row the cluster's first
  std::optional<std::uint64_t> refit_count;  // absent from ledgers of release 0.1.0
  REFEREE_RECORD(JsonField("count", count), JsonField("min", min), JsonField("max", max),
                 JsonField("exhaustive", is_exhaustive), JsonField("crossing", influential_cluster),
                 JsonField("refits", refit_count))
};

struct InfluentialSubset {
  std::uint64_t count = 0;
  InfluentialObservation::Kind kind = InfluentialObservation::Kind::significance;
  std::vector<std::uint64_t> rows;  // the first hundred
  std::optional<double> estimate;
  std::optional<double> p;
  REFEREE_RECORD(JsonField("count", count), JsonField("kind", kind), JsonField("rows", rows),
                 JsonField("estimate", estimate), JsonField("p", p))
};

struct Robustness {
  std::optional<double> loo_min;
  std::optional<double> loo_max;
  std::uint64_t loo_undefined = 0;  // rows without which the whole model cannot be fitted
  std::optional<InfluentialObservation> influential_row;
  bool is_exhaustive = true;  // else only the `refit_count` most influential rows were refitted
  std::uint64_t refit_count = 0;
  std::optional<ClusterInfluence> clusters;
  std::optional<InfluentialSubset> influential_subset;
  REFEREE_RECORD(JsonField("loo_min", loo_min), JsonField("loo_max", loo_max),
                 JsonField("loo_undefined", loo_undefined), JsonField("crossing", influential_row),
                 JsonField("exhaustive", is_exhaustive), JsonField("refits", refit_count),
                 JsonField("clusters", clusters), JsonField("fewest_rows", influential_subset))
};

struct RowCounts {
  std::uint64_t in_file = 0;
  std::uint64_t outside_subset = 0;
  std::uint64_t incomplete = 0;
  std::uint64_t used = 0;
  REFEREE_RECORD(JsonField("in_file", in_file), JsonField("outside_subset", outside_subset),
                 JsonField("incomplete", incomplete), JsonField("used", used))
};

// A claim's statistics, on the scale on which the paper prints them.
struct StatisticValues {
  FieldValues values;
  SparseFieldValues uncertainty;  // bounds on referee's rounding error
  SparseFieldValues residue;      // the low-order part of a value that was computed in extended precision
  REFEREE_RECORD(JsonField("values", values), JsonField("uncertainty", uncertainty),
                 JsonField("residue", residue))

  [[nodiscard]] paper::Agreement compare(const paper::ReportedValue& reported,
                                         paper::Rounding rounding) const;
  [[nodiscard]] std::size_t count_agreement(paper::Agreement agreement,
                                            std::span<const paper::ReportedValue> reported,
                                            paper::Rounding rounding) const;
};

// The same claim under another convention, with which every printed number would match.
struct Alternative {
  std::string declaration;  // the lines of claims.yaml that select it
  StatisticValues statistics;
  REFEREE_RECORD(JsonField("declaration", declaration), JsonField("figures", statistics))
};

struct Recomputation : StatisticValues {
  std::string id;                      // the claim's, or ID/GROUP
  std::size_t claim_index = 0;         // into the list of claims
  std::optional<std::string> problem;  // why there are no values
  // A difference between programs that accounts for every mismatch.
  std::optional<std::string> caveat;
  std::string remark;  // sentences on how the data were read, each after a space
  Robustness robustness;
  std::optional<RowCounts> rows;
  std::vector<Alternative> alternatives;
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): it lists its base's fields too
  REFEREE_RECORD(JsonField("id", id), JsonField("claim", claim_index), JsonField("problem", problem),
                 JsonField("caveat", caveat), JsonField("remark", remark), JsonField("values", values),
                 JsonField("uncertainty", uncertainty), JsonField("residue", residue),
                 JsonField("robustness", robustness), JsonField("rows", rows),
                 JsonField("alternatives", alternatives))
};

struct Recomputations {
  static constexpr std::string_view kFile = "recomputed.json";

  std::vector<Recomputation> results;
  REFEREE_RECORD(JsonField("results", results))
};

}  // namespace referee::audit
