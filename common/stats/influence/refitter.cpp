#include "stats/influence/refitter.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.hpp"

namespace referee::stats {

Refit summarize_refit(const TermResult& result) {
  Refit refit{true, result.rank, get_value(result.estimate), get_value(result.statistic),
              get_value(result.p)};
  // The remaining rows may fit exactly, which leaves no test.
  if (!refit.p && result.has_wald_test && get_value(result.std_error) == 0.0)
    refit.p = result.estimate && std::abs(result.estimate->value) > result.estimate->error_bound ? 0 : 1;
  return refit;
}

Refitter::Refitter(FittedModel& model, std::size_t term_index, const InferenceOptions& options,
                   const TermResult& full_result, OverturnCriteria criteria)
    : model(model),
      term_index(term_index),
      options(options),
      full_result(full_result),
      estimate(get_value(full_result.estimate).value_or(0)),
      statistic(get_value(full_result.statistic).value_or(0)),
      is_tested(full_result.p.has_value()),
      is_significant(get_value(full_result.p).value_or(1) < criteria.significance_level),
      significance_level_(criteria.significance_level),
      max_shift_(full_result.estimate
                     ? criteria.max_relative_shift *
                           std::max(std::abs(estimate), get_value(full_result.std_error).value_or(0))
                     : std::numeric_limits<double>::infinity()),
      refit_work_((static_cast<double>(model.frame.size()) + 400) * model.get_fit().work_per_row) {}

std::size_t Refitter::find_term_in(const FittedModel& refit) const {
  const auto& names = model.get_fit().names;
  const auto& refit_names = refit.get_fit().names;
  if (refit_names.size() == names.size()) return term_index;
  const auto found = std::ranges::find(refit_names, names[term_index]);
  if (found != refit_names.end()) return static_cast<std::size_t>(found - refit_names.begin());
  throw make_input_error("model.unknown_term", fmt::format("the refit has no term `{}`", names[term_index]),
                         "check which rows the term depends on");
}

Refit Refitter::refit_frame(const ModelFrame& frame) const {
  FittedModel reduced(model.estimator, frame, model.spec);
  const std::size_t index = find_term_in(reduced);
  try {
    return summarize_refit(reduced.test_term(index, options));
  } catch (const Error& error) {
    if (error.code != "model.negative_variance") throw;
  }
  // The estimate is valid and only its test is undefined, so the test counts as unchanged.
  Refit refit = summarize_refit(reduced.estimate_term(index, {}));
  refit.p = get_value(full_result.p);
  return refit;
}

Refit Refitter::refit_without(std::span<const std::uint32_t> indexes) const try {
  return refit_frame(model.frame.make_refit_frame(indexes));
} catch (const Error& error) {
  if (error.owner != ErrorOwner::submitter) throw;
  return {};
}

std::vector<Refit> Refitter::run_refits(
    std::size_t count, const std::function<std::vector<std::uint32_t>(std::size_t)>& list_indexes) const {
  if (count == 0) return {};
  std::vector<Refit> refits(count);
  // A large fit is itself parallel, and several at once would multiply its memory.
  const std::size_t batch_size = count_affordable_refits(kRoutineWork) < 4
                                     ? count
                                     : std::max<std::size_t>(count_affordable_refits(kRoutineWork / 20), 1);
  parallel_for((count + batch_size - 1) / batch_size, [&](std::size_t batch) {
    for (std::size_t i = batch * batch_size; i < std::min(count, (batch + 1) * batch_size); ++i)
      refits[i] = refit_without(list_indexes(i));
  });
  return refits;
}

std::optional<OverturnKind> Refitter::classify_refit(const Refit& refit) const {
  if (!refit.is_estimable) return OverturnKind::inestimable;
  if (is_tested && changes_significance(refit)) return OverturnKind::significance;
  if (!refit.estimate || !exceeds_max_shift(*refit.estimate - estimate)) return std::nullopt;
  return *refit.estimate * estimate < 0 ? OverturnKind::sign : OverturnKind::size;
}

double Refitter::compute_threshold_margin(const TermResult& result) const {
  return orient_statistic(get_value(result.statistic).value_or(0), result.distribution, options.test.tail) -
         compute_threshold(result.distribution);
}

}  // namespace referee::stats
