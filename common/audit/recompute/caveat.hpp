// A point on which correct programs differ. It excuses a mismatch only if the other program's result, which
// find_explaining_caveat() computes, agrees with every printed number.
#pragma once

#include "audit/recompute/fit_cache.hpp"

namespace referee::audit {

// How another program's computation differs from referee's. Each edit is optional and is applied to a copy.
// The model is refitted unless `edit_estimate` is the only one.
struct Interpretation {
  std::function<void(data::Table&, languages::ParsedModel&)> edit_data;
  std::function<void(stats::ModelFrame&)> edit_frame;
  std::function<void(stats::ModelSpec&)> edit_spec;
  // The statistic, p and interval are derived afterwards. A p that this sets is retained.
  std::function<void(ClaimEstimate&)> edit_estimate;
};

struct Caveat {
  std::string message;
  std::vector<Interpretation> interpretations;
  // The other result cannot be computed, but lies between those of the two `interpretations`.
  bool is_range = false;
  // The `interpretations` are only examples: a term that any of them changes may have any estimate and test.
  bool is_unbounded = false;
};

// Returns an interpretation that replaces one value of the term's result, and retains its error bound.
inline Interpretation make_value_interpretation(
    std::optional<stats::Approximation> stats::TermResult::* member, double value) {
  return {.edit_estimate = [member, value](ClaimEstimate& estimate) {
    auto& number = estimate.term.*member;
    number = stats::Approximation{value, number ? number->error_bound : 0};
  }};
}

// Returns the points on which other programs read the data or select its rows differently, for any method.
// The result refers to `frame`.
std::vector<Caveat> list_data_caveats(const stats::ModelFrame& frame, const Model& model);
// Names a pair of labels, in a column that `model` uses, that differ only in case, spacing or Unicode form.
std::optional<Caveat> find_label_spelling_caveat(const data::Table& table, const Model& model);

// Returns the points on which other programs compute this term differently.
std::vector<Caveat> list_fit_caveats(stats::FittedModel& model, std::size_t term_index, const Claim& claim);
// The part of list_fit_caveats() that applies to every fit with FitResult::linear.
std::vector<Caveat> list_linear_caveats(stats::FittedModel& model, std::size_t term_index,
                                        const Claim& claim);

// Returns the message of the first caveat, or pair of caveats, under which no printed number of `claim` would
// be a mismatch. `recomputed` is referee's own result.
std::optional<std::string> find_explaining_caveat(FitCache& fits, const Claim& claim,
                                                  const StatisticValues& recomputed);

}  // namespace referee::audit
