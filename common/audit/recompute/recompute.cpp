#include "audit/recompute/recompute.hpp"

#include <algorithm>

#include "audit/recompute/caveat.hpp"
#include "audit/recompute/convention_search.hpp"
#include "audit/recompute/remarks.hpp"
#include "audit/recompute/robustness.hpp"
#include "core/base/unicode.hpp"
#include "stats/estimators/registry.hpp"

namespace referee::audit {
namespace {

struct ClaimResult {
  Recomputation recomputation;
  std::optional<Scatter> plot;
};

ClaimResult compute_values_only(FitCache& fits, const Claim& claim) {
  ClaimResult result;
  static_cast<StatisticValues&>(result.recomputation) =
      compute_printed_values(fits.estimate_claim(claim), claim);
  return result;
}

void explain_differences(FitCache& fits, const Claim& claim, const ClaimEstimate& estimate,
                         Recomputation& result) {
  const auto reported = paper::parse_reported_values(claim.reported);
  if (result.count_agreement(paper::Agreement::match, reported, claim.rounding) < reported.size()) {
    result.remark += describe_omissions_and_baselines(fits.frame, fits.spec, estimate.coefficient_name);
    if (const auto caveat = find_label_spelling_caveat(*fits.frame.data->table, claim.model))
      result.remark += " " + caveat->message;
    result.alternatives = find_matching_alternatives(fits, claim, result);
  }
  if (result.count_agreement(paper::Agreement::mismatch, reported, claim.rounding) > 0)
    result.caveat = find_explaining_caveat(fits, claim, result);
}

ClaimResult compute_full_result(FitCache& fits, const Claim& claim) {
  const ClaimEstimate estimate = fits.estimate_claim(claim);
  stats::FittedModel& model = fits.get_model(claim);
  const std::size_t row_count = fits.frame.data->table->row_count;
  const std::size_t incomplete_count = fits.frame.omitted_rows.size();
  Recomputation result{.remark = describe_variable_coding(model, estimate.term_index),
                       .rows = RowCounts{row_count, row_count - fits.frame.size() - incomplete_count,
                                         incomplete_count, fits.frame.size()}};
  static_cast<StatisticValues&>(result) = compute_printed_values(estimate, claim);
  RobustnessCheck check = check_robustness(model, estimate, claim);
  result.robustness = std::move(check.robustness);
  auto plot = make_scatter(model, estimate.term_index, check.highlights);
  explain_differences(fits, claim, estimate, result);
  return {std::move(result), std::move(plot)};
}

std::string format_as_sentence(std::string_view text) {
  std::string sentence = truncate_utf8(text, 1000);
  if (sentence.empty()) return sentence;
  const bool starts_with_name = sentence.find_first_of("./_") < sentence.find(' ');
  if (sentence[0] >= 'a' && sentence[0] <= 'z' && !starts_with_name)
    sentence[0] = static_cast<char>(sentence[0] - 'a' + 'A');
  return sentence.ends_with('?') ? sentence : sentence + '.';
}

// The indexes of the claims on one table, by their model's JSON without its variant.
using ClaimsByModel = std::map<std::string, std::vector<std::size_t>>;

class Recomputer {
 public:
  Recomputer(std::span<const Claim> claims, RecomputeDepth depth)
      : claims_(claims.begin(), claims.end()), depth_(depth) {}

  std::pair<Recomputations, Plots> run(const DataFinder& find_data) && {
    std::map<std::tuple<std::string, std::optional<std::string>, std::optional<std::string>>, ClaimsByModel>
        tables;
    for (std::size_t index = 0; index < claims_.size(); ++index) {
      run_for_claims({index}, std::nullopt, [&] {
        Model model = (claims_[index] = validate_claim(claims_[index])).model;
        model.variant.reset();
        tables[{model.data.str(), model.table, model.encoding}][write_json(to_json(model), JsonLayout::line)]
            .push_back(index);
      });
    }
    for (const auto& [key, models] : tables) recompute_table(models, find_data);
    std::ranges::stable_sort(recomputed_.results, {}, &Recomputation::claim_index);
    return {std::move(recomputed_), std::move(plots_)};
  }

 private:
  void recompute_table(const ClaimsByModel& models, const DataFinder& find_data) {
    const Model& first = claims_[models.begin()->second.front()].model;
    data::ColumnSelection selection{.table_name = first.table};
    std::vector<std::size_t> all_indexes;
    for (const auto& [key, indexes] : models) {
      parse_model(claims_[indexes.front()].model).collect_names(selection.column_names);
      all_indexes.append_range(indexes);
    }
    run_for_claims(all_indexes, std::nullopt, [&] {
      data::DataFile file = find_data(first.data);
      file.encoding = first.encoding;
      const data::Table table = data::read_table(file, selection);
      for (const auto& [key, indexes] : models)
        run_for_claims(indexes, std::nullopt, [&] { recompute_model(table, indexes); });
    });
  }

  void recompute_model(const data::Table& table, const std::vector<std::size_t>& indexes) {
    const Model& model = claims_[indexes.front()].model;
    const languages::ParsedModel parsed = parse_model(model, table.header.get_names());
    const stats::ModelSpec spec = parsed.make_spec();
    const auto compute_result = depth_ == RecomputeDepth::full ? compute_full_result : compute_values_only;
    for (const stats::ModelFrame& frame : parsed.build_frames(table)) {
      FitCache fits(stats::get_estimator(model.method), frame, spec);
      for (const std::size_t index : indexes)
        run_for_claims({index}, frame.group,
                       [&] { add_result(index, frame.group, compute_result(fits, claims_[index])); });
    }
  }

  // A submitter's error from `work` becomes the problem of the claims at `indexes`. Any other stops the
  // stage.
  void run_for_claims(const std::vector<std::size_t>& indexes, const std::optional<std::string>& group,
                      const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.owner != ErrorOwner::submitter) throw;
      const std::string problem =
          format_as_sentence(error.summary) + " " + format_as_sentence(error.next_action);
      for (const std::size_t index : indexes)
        add_result(index, group, {.recomputation = {.problem = problem}});
    }
  }

  void add_result(std::size_t index, const std::optional<std::string>& group, ClaimResult result) {
    Recomputation& stored = recomputed_.results.emplace_back(std::move(result.recomputation));
    stored.claim_index = index;
    stored.id = claims_[index].id + (group ? "/" + *group : "");
    if (auto plot = std::move(result.plot).and_then(bin_scatter)) plots_.claims[stored.id] = std::move(*plot);
  }

  std::vector<Claim> claims_;
  RecomputeDepth depth_;
  Recomputations recomputed_;
  Plots plots_;
};

}  // namespace

std::pair<Recomputations, Plots> recompute_claims(std::span<const Claim> claims, const DataFinder& find_data,
                                                  RecomputeDepth depth) {
  return Recomputer(claims, depth).run(find_data);
}

}  // namespace referee::audit
