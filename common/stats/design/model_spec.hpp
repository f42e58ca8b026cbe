// The structure of a statistical model, independent of the language in which it was written. A front end
// yields a ModelSpec and a ModelFrame, whose lists of responses, variables and absorbed effects are parallel.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/error.hpp"

namespace referee::stats {

inline constexpr std::size_t kMaxModelColumns = 10'000;

// The variables that a term multiplies, as sorted indexes into ModelSpec::variables.
using Term = std::vector<std::size_t>;

// How a factor is coded where its term omits one level.
struct Contrast {
  std::size_t reference_index = 0;  // among the levels that occur; past the end means the last
  bool sums_to_zero = false;        // the reference level counts as -1, not 0
  bool is_numbered = false;         // columns are named 1, 2, ... and not by level
};

enum class WeightKind : std::uint8_t { none, analytic };

// Choices that change what an estimator computes from the same model and data.
struct FitOptions {
  std::string variant;  // one of Estimator::variants; empty if it has none
  bool uses_observed_information = false;
  // For an estimator with its own variance. A regression takes this from ClassicalCovariance.
  bool divides_variance_by_n = false;

  bool operator==(const FitOptions&) const = default;
};

struct ModelSpec {
  // Returns the names of the term's variables, joined by `:`.
  [[nodiscard]] std::string format_term(const Term& term) const;
  // Whether the model fits a mean: by an intercept, or by absorbed effects.
  [[nodiscard]] bool has_constant() const { return has_intercept || !absorbed_effects.empty(); }

  std::vector<std::string> responses;
  std::vector<std::string> variables;
  std::vector<Term> regressors;  // main effects first, then interactions by degree
  bool has_intercept = true;
  // The exogenous regressors and the excluded instruments.
  std::optional<std::vector<Term>> instruments;
  std::vector<std::string> absorbed_effects;
  bool has_offset = false;
  WeightKind weight_kind = WeightKind::none;
  std::map<std::size_t, Contrast> contrasts;  // by index into `variables`; the default is treatment coding
  std::set<std::string> dropped_columns;      // of the design, by name
  FitOptions options;
};

Error make_too_many_columns_error();

}  // namespace referee::stats
