// Deletes the rows with the largest predicted effects, refits, and ranks the remaining rows again.
#include <algorithm>
#include <array>
#include <cmath>

#include "stats/influence/influence.hpp"
#include "stats/influence/row_influence.hpp"

namespace referee::stats {
namespace {

// The joint effect of many deletions is assumed to be at most this multiple of the sum of their effects.
constexpr double kMaxJointEffectRatio = 1.5;

// Returns the fewest indexes whose effects, times `direction`, sum to `required_change`. Returns nullopt if
// `max_count` rows cannot come near it.
std::optional<std::vector<std::uint32_t>> select_largest_effects(const data::Numbers& effects,
                                                                 double direction, double required_change,
                                                                 std::size_t max_count) {
  const double squares = compute_dot(effects.data(), effects.data(), effects.size());
  if (kMaxJointEffectRatio * std::sqrt(squares * static_cast<double>(max_count)) < required_change ||
      squares == 0)
    return std::nullopt;
  // The effects are negated, so that the largest sorts first.
  std::vector<std::pair<double, std::uint32_t>> ranking;
  for (std::uint32_t index = 0; index < effects.size(); ++index) {
    if (effects[index] * direction > 0) ranking.emplace_back(-effects[index] * direction, index);
  }
  const auto end = ranking.begin() + static_cast<std::ptrdiff_t>(std::min(max_count, ranking.size()));
  std::ranges::partial_sort(ranking, end);
  std::vector<std::uint32_t> indexes;
  double change = 0;
  for (auto entry = ranking.begin(); entry != end && (change <= required_change || indexes.empty());
       ++entry) {
    change -= entry->first;
    indexes.push_back(entry->second);
  }
  return kMaxJointEffectRatio * change >= required_change ? std::optional(std::move(indexes)) : std::nullopt;
}

// Aims at a change of significance or of sign, whichever needs fewer rows. An `overshoot` above 1 makes it
// likelier that one refit is enough.
std::optional<std::vector<std::uint32_t>> select_next_rows(const Refitter& refitter,
                                                           const TermResult& current,
                                                           const RowEffects& effects, std::size_t max_count,
                                                           double overshoot) {
  const double statistic = get_value(current.statistic).value_or(0);
  const double towards_significance =
      orient_statistic(statistic, current.distribution, refitter.options.test.tail) == statistic ? 1 : -1;
  auto for_significance = select_largest_effects(
      effects.statistic_shifts, refitter.is_significant ? -towards_significance : towards_significance,
      overshoot * std::abs(refitter.compute_threshold_margin(current)), max_count);
  const double estimate = get_value(current.estimate).value_or(0);
  if (refitter.is_significant || estimate == 0) return for_significance;
  auto for_sign = select_largest_effects(effects.estimate_shifts, estimate > 0 ? -1 : 1,
                                         overshoot * std::abs(estimate), max_count);
  return for_sign && (!for_significance || for_sign->size() < for_significance->size()) ? for_sign
                                                                                        : for_significance;
}

RowEffects predict_row_effects(const Influence& influence, double statistic, std::size_t row_count) {
  RowEffects effects{data::Numbers(row_count), data::Numbers(row_count)};
  std::array<Deletion, kBlockRows> rows;
  for (std::size_t index = 0; index < row_count; ++index) {
    if (index % kBlockRows == 0)
      influence.fill_block(index, std::span(rows).first(std::min(kBlockRows, row_count - index)));
    const Deletion& row = rows[index % kBlockRows];
    const bool is_usable = !row.needs_refit && std::isfinite(row.shift + row.statistic);
    effects.estimate_shifts[index] = is_usable ? row.shift : 0;
    effects.statistic_shifts[index] = is_usable ? row.statistic - statistic : 0;
  }
  return effects;
}

}  // namespace

std::optional<OverturningSubset> find_overturning_subset(const Refitter& refitter, RowEffects effects) try {
  const ModelFrame& full_frame = refitter.model.frame;
  std::size_t max_count = refitter.is_tested ? full_frame.size() / 100 : 0;
  const bool is_cheap = refitter.count_affordable_refits(kExhaustiveWork) >= 10;
  std::optional<ModelFrame> frame;
  TermResult current = refitter.full_result;
  for (int step = 0; max_count > 0 && step < (is_cheap ? 40 : 3); ++step) {
    auto indexes = select_next_rows(refitter, current, effects, max_count, is_cheap ? 1 : 1.02);
    if (!indexes) break;
    if (is_cheap) indexes->resize((indexes->size() + 1) / 2);
    max_count -= indexes->size();
    effects = {};  // releases their memory before the refit
    frame = (frame ? *frame : full_frame).make_refit_frame(*indexes);
    FittedModel reduced(refitter.model.estimator, *frame, refitter.model.spec);
    const std::size_t term_index = refitter.find_term_in(reduced);
    current = reduced.test_term(term_index, refitter.options);
    const Refit refit = summarize_refit(current);
    const bool changes_sign = refit.estimate.value_or(0) * refitter.estimate < 0;
    if (changes_sign || refitter.changes_significance(refit)) {
      const auto deleted = std::span(frame->omitted_rows).subspan(full_frame.omitted_rows.size());
      return OverturningSubset{changes_sign ? OverturnKind::sign : OverturnKind::significance,
                               {deleted.begin(), deleted.end()},
                               refit};
    }
    effects = predict_row_effects(compute_row_influence(reduced, term_index, refitter.options, current),
                                  refit.statistic.value_or(0), frame->size());
  }
  return std::nullopt;
} catch (const Error& error) {
  // Rows without which there is no estimate overturn neither its sign nor its significance.
  if (error.owner != ErrorOwner::submitter) throw;
  return std::nullopt;
}

}  // namespace referee::stats
