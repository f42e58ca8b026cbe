#include <algorithm>
#include <cmath>
#include <ranges>

#include "audit/recompute/caveat.hpp"

namespace referee::audit {
namespace {

using Interpretations = std::vector<const Interpretation*>;

// The fits of a model after the edits of some interpretations, with the data that they refer to.
class EditedModel {
 public:
  EditedModel(const FitCache& original, const Model& model, const Interpretations& interpretations)
      : table_(*original.frame.data->table),
        frame_(make_frame(original.frame, model, interpretations)),
        fits(original.estimator, frame_, make_spec(original.spec, interpretations)) {}

 private:
  stats::ModelFrame make_frame(const stats::ModelFrame& original, const Model& model,
                               const Interpretations& interpretations) {
    std::optional<languages::ParsedModel> parsed;
    for (const Interpretation* interpretation : interpretations) {
      if (!interpretation->edit_data) continue;
      interpretation->edit_data(
          table_, parsed ? *parsed : parsed.emplace(parse_model(model, table_.header.get_names())));
    }
    stats::ModelFrame frame = parsed ? select_group(parsed->build_frames(table_), original.group) : original;
    for (const Interpretation* interpretation : interpretations) {
      if (interpretation->edit_frame) interpretation->edit_frame(frame);
    }
    return frame;
  }

  static stats::ModelFrame select_group(std::vector<stats::ModelFrame> frames,
                                        const std::optional<std::string>& group) {
    const auto found = std::ranges::find(frames, group, &stats::ModelFrame::group);
    if (found != frames.end()) return std::move(*found);
    throw make_input_error(
        "data.empty_group",
        fmt::format("the group `{}` has no rows under this interpretation", group.value_or("")),
        "check `by`");
  }

  static stats::ModelSpec make_spec(stats::ModelSpec spec, const Interpretations& interpretations) {
    for (const Interpretation* interpretation : interpretations) {
      if (interpretation->edit_spec) interpretation->edit_spec(spec);
    }
    return spec;
  }

  data::Table table_;
  stats::ModelFrame frame_;

 public:
  FitCache fits;
};

bool needs_refit(const Interpretation* interpretation) {
  return interpretation->edit_data || interpretation->edit_frame || interpretation->edit_spec;
}

void clear_residues(ClaimEstimate& estimate) {
  for (auto* number : {&estimate.term.estimate, &estimate.term.std_error}) {
    if (*number) (*number)->residue.reset();
  }
  for (auto& [field, number] : estimate.fit_statistics) number.residue.reset();
}

class CaveatChecker {
 public:
  CaveatChecker(FitCache& fits, Claim claim, const StatisticValues& recomputed)
      : fits_(fits),
        claim_(std::move(claim)),
        recomputed_(recomputed),
        estimate_(fits.estimate_claim(claim_)),
        reported_(paper::parse_reported_values(claim_.reported)) {
    // An interpretation can add or remove terms, and must be judged on the same one.
    if (!estimate_.coefficient_name.empty()) claim_.term = estimate_.coefficient_name;
    // These are `unresolved` in the verdict, and so need no caveat.
    std::erase_if(reported_, [&](const paper::ReportedValue& value) {
      return !recomputed.values[value.field] ||
             (value.field == paper::Field::stars && claim_.conventions.legend.empty());
    });
  }

  [[nodiscard]] std::vector<Caveat> list_own_caveats() const {
    return list_fit_caveats(fits_.get_model(claim_), estimate_.term_index, claim_);
  }

  [[nodiscard]] bool is_explained_by(const Caveat& caveat) const {
    if (caveat.is_unbounded && is_changed_by(caveat)) {
      const StatisticValues unchanged = compute_values({});
      return std::ranges::all_of(reported_, [&](const paper::ReportedValue& value) {
        constexpr std::array kTermFields{
            paper::Field::estimate, paper::Field::std_error, paper::Field::statistic, paper::Field::p,
            paper::Field::ci_low,   paper::Field::ci_high,   paper::Field::stars};
        return std::ranges::contains(kTermFields, value.field) || is_consistent(unchanged, value);
      });
    }
    if (!caveat.is_range)
      return std::ranges::any_of(caveat.interpretations, [&](const Interpretation& interpretation) {
        return agrees_with({&interpretation});
      });
    const StatisticValues first = compute_values({&caveat.interpretations.front()});
    const StatisticValues last = compute_values({&caveat.interpretations.back()});
    return std::ranges::all_of(reported_, [&](const paper::ReportedValue& value) {
      const auto from = first.values[value.field];
      const auto to = last.values[value.field];
      return is_consistent(first, value) || is_consistent(last, value) ||
             (from && to && (value.printed.value - *from) * (value.printed.value - *to) < 0);
    });
  }

  // Whether every printed number is consistent with all of `interpretations` applied together.
  [[nodiscard]] bool agrees_with(const Interpretations& interpretations) const {
    const StatisticValues statistics = compute_values(interpretations);
    return std::ranges::all_of(
        reported_, [&](const paper::ReportedValue& value) { return is_consistent(statistics, value); });
  }

  // Returns the message of a caveat of the model that `interpretation` refits, if the two together explain
  // the claim.
  [[nodiscard]] std::optional<std::string> explain_after_refit(const Interpretation& interpretation) const
      try {
    EditedModel edited(fits_, claim_.model, {&interpretation});
    const CaveatChecker checker(edited.fits, claim_, recomputed_);
    for (const Caveat& caveat : checker.list_own_caveats()) {
      if (checker.is_explained_by(caveat)) return caveat.message;
    }
    return std::nullopt;
  } catch (const Error& error) {
    if (error.owner != ErrorOwner::submitter) throw;
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool is_changed_by(const Caveat& caveat) const {
    const double estimate = compute_values({}).values[paper::Field::estimate].value_or(0);
    return std::ranges::any_of(caveat.interpretations, [&](const Interpretation& interpretation) {
      const auto other = compute_values({&interpretation}).values[paper::Field::estimate];
      return other && std::abs(*other - estimate) > 1e-7 * std::abs(estimate);
    });
  }

  [[nodiscard]] bool is_consistent(const StatisticValues& statistics,
                                   const paper::ReportedValue& value) const {
    // Stars have no value when p is within its error bound of a threshold.
    return statistics.values[value.field == paper::Field::stars ? paper::Field::p : value.field] &&
           statistics.compare(value, claim_.rounding) != paper::Agreement::mismatch;
  }

  // Returns no values if the model or the term does not exist under `interpretations`.
  [[nodiscard]] StatisticValues compute_values(const Interpretations& interpretations) const try {
    std::optional<EditedModel> edited;
    if (std::ranges::any_of(interpretations, needs_refit))
      edited.emplace(fits_, claim_.model, interpretations);
    ClaimEstimate estimate = edited ? edited->fits.estimate_claim(claim_) : estimate_;
    for (const Interpretation* interpretation : interpretations) {
      if (!interpretation->edit_estimate) continue;
      clear_residues(estimate);
      interpretation->edit_estimate(estimate);
    }
    stats::TermResult& term = estimate.term;
    const double tolerance =
        fits_.estimator.convergence_tolerance * stats::get_value(term.std_error).value_or(0);
    if (tolerance > 0 && term.estimate && term.std_error)
      term.estimate->error_bound = term.std_error->error_bound = tolerance;
    return compute_printed_values(std::move(estimate), claim_);
  } catch (const Error& error) {
    if (error.owner != ErrorOwner::submitter) throw;
    return {};
  }

  FitCache& fits_;
  Claim claim_;
  const StatisticValues& recomputed_;
  ClaimEstimate estimate_;
  std::vector<paper::ReportedValue> reported_;
};

std::optional<std::string> find_explaining_pair(const CaveatChecker& checker, std::vector<Caveat> caveats) {
  std::erase_if(caveats,
                [](const Caveat& caveat) { return caveat.is_range || caveat.interpretations.empty(); });
  for (const auto& [index, first] : std::views::enumerate(caveats)) {
    const bool first_needs_refit = needs_refit(&first.interpretations.front());
    // An edit of the estimate is derived from one fit, so a refit needs its own.
    if (const auto second =
            first_needs_refit ? checker.explain_after_refit(first.interpretations.front()) : std::nullopt)
      return first.message + " " + *second;
    for (const Caveat& second : std::span(caveats).subspan(index + 1)) {
      if (first_needs_refit != needs_refit(&second.interpretations.front())) continue;
      const int max_tried = first_needs_refit ? 1 : 100;
      for (const auto& [first_choice, second_choice] :
           std::views::cartesian_product(first.interpretations | std::views::take(max_tried),
                                         second.interpretations | std::views::take(max_tried))) {
        if (checker.agrees_with({&first_choice, &second_choice})) return first.message + " " + second.message;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_explaining_caveat(FitCache& fits, const Claim& claim,
                                                  const StatisticValues& recomputed) {
  const CaveatChecker checker(fits, claim, recomputed);
  if (checker.agrees_with({})) {
    if (fits.estimator.convergence_tolerance == 0) return std::nullopt;
    return "A program that stops iterating sooner, as R does, can differ by that much.";
  }
  std::vector<Caveat> caveats = list_data_caveats(fits.frame, claim.model);
  caveats.append_range(checker.list_own_caveats());
  for (const Caveat& caveat : caveats) {
    if (checker.is_explained_by(caveat)) return caveat.message;
  }
  if (auto message = find_explaining_pair(checker, std::move(caveats))) return message;
  // A model with dummies, tested by coeftest(), differs by this convention and by a caveat at once.
  if (claim.vcov != Vcov::cluster || fits.spec.absorbed_effects.empty() ||
      claim.conventions.small_sample == Conventions::SmallSample::dummies)
    return std::nullopt;
  Claim with_dummies = claim;
  with_dummies.conventions.small_sample = Conventions::SmallSample::dummies;
  return find_explaining_caveat(fits, with_dummies, recomputed).transform([](const std::string& message) {
    return "The standard error fits `small_sample: dummies`. " + message;
  });
}

}  // namespace referee::audit
